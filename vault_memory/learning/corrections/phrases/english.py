"""Corrections and rules in English."""

from vault_memory.learning.corrections.phrases import TOOLING, CorrectionPhrases, RulePhrases

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
_SOME = rf"(?:{_WORD} ){{1,6}}"
_YOU = r"(?:you|u|youve|you have)(?: (?:just|still|also|completely|totally|clearly|accidentally|again))?"
_WRONG = r"(?:wrong|incorrect|not (?:quite |really )?(?:right|correct|true|accurate)|backwards|inaccurate)"
_DO = (
    "use|add|put|write|run|make|change|edit|touch|modify|delete|remove|create|commit|push|force.push|merge|"
    "install|import|call|mock|log|print|rename|move|hard.?code|wrap|catch|skip|ignore|disable|include|"
    "rewrite|refactor|reformat|format|guess|assume|invent|amend|rebase|squash|bump|upgrade|deploy|swallow|"
    "store|return|throw|leave|keep|set|pass|read|ask|check|prefix|name|inline|copy|drop|overwrite|revert"
)
_ACTED = (
    "used|added|put|wrote|written|ran|made|changed|edited|touched|modified|deleted|removed|created|left|"
    "committed|pushed|merged|installed|renamed|moved|picked|chose|did|got|gave|read|looked|set|called|"
    "dropped|updated|opened|fixed|patched|using|editing|looking|reading|doing|running|changing"
)

CORRECTIONS = CorrectionPhrases(
    cues="""
        _you _u_ _no_ _noo nope _nah _not_ dont didnt doesnt isnt wasnt _wont never nobody wrong incorrect
        inaccurate correction backwards other_way close_but almost_but nearly_but nice_try _too_ _told asked
        _said meant wanted mentioned described specified agreed discussed _over_th talked_about been_through
        explained did_i_ many_times time_ future again instead _stop _quit avoid _cut_it knock_it enough
        undo revert _back_ break broke makes_ deprecated outdated overkill worse the_old opposite more_than
        unnecessary _ugh _argh _wtf _whoa hold_on hang_on _wait seriously come_on actually
        _your i_mean _im_ thought _still_ _we_ _stop scratch_ forget_ supposed should cant couldnt
        listen hard nothing discarded _over unn unec remember in_mind
        _rather _wrong _why how_come _rule
    """,
    strong=(
        # A verdict on what the agent said or made.
        rf"(?:thats|that is|this is|that was|youre|you are|those are|these are|its|it is) "
        rf"(?:(?:still|just|all|completely|totally|plain|simply|also|actually) )?{_WRONG}(?! (?:of|for) me|"
        rf"[^,]{{0,40}} too\b)",
        r"(?:thats|that is|this is|that was|its|it is) (?:still )?not (?:what|how|where|the (?:one|way)) "
        r"(?:i|we|you|it|this|that|our|the)",
        r"(?:that|this) (?:isnt|wasnt) (?:right|correct|true|it$|(?:what|how|where) (?:i|we|you|it))",
        r"(?:thats|that is|this is|youre in|youre on) (?:the wrong|not the (?:right|correct)|not it$)",
        rf"(?:your {_SOME}|you {_SOME})(?:is|are|was|were) (?:still |all )?{_WRONG}",
        rf"your {_SOME}(?:(?:is|are) (?:way |far |much |still )?too (?!kind|good|funny)|broke|"
        rf"breaks|(?:only|just) (?:hides|masks|silences|works around))\w{{0,20}}",
        rf"(?:{_YOU}|youre|you are) (?:{_ACTED}|have|had|in|on) {_FEW}(?:wrong|incorrectly|backwards)",
        r"^(?:still )?wrong (?:[\w-]{1,20} )?[\w-]{1,20}(?=[,:;.!]| -|$)",
        r"^(?:still wrong|wrong again|incorrect|not quite|not exactly|correction)(?=[,:;.!]| -|$)",
        r"^not (?:like (?:that|this)|that (?:one|way|file)|there(?=,)|what i)",
        r"^(?:close|almost|nearly|nice try),? but",
        r"(?:the )?other way a?round(?=[,:;.!]|$)",
        r"^(?:thats|that is|this is) (?:way|far|much) too (?:long|verbose|complicated|complex|much code)",
        # A fault that is blamed on the agent.
        rf"{_YOU} (?:forgot(?:ten)?|misunderstood|misread|misinterpreted|misspel\w{{1,3}}|ignored|overlooked|"
        r"broke|broken|skipped|omitted|overwrote|clobbered|hallucinated|invented|hard.?coded|left out|"
        r"missed (?:the|a|an|one|two|some|my|\d)|(?:mixed|messed|screwed) (?:\w{1,9} )?up|confused|swapped|"
        r"made (?:\w{1,9} )?up|over.?(?:built|engineered|complicated|did)|made a mistake)",
        rf"{_YOU} (?:didnt|did not|havent|never) (?:even |actually )?(?:{_DO}|follow|listen|update|fix|"
        rf"test|ran)",
        r"you (?:shouldnt|should not|should never|should(?:nt| not)? have(?! (?:a|an|the|access|seen|it)\b)|"
        r"shouldve|were(?:nt| not)? (?:supposed|meant|told|asked) to|"
        r"(?:arent|are not) (?:supposed|allowed) to)",
        r"youre not (?:supposed|allowed|listening|following)|"
        r"youre (?:over\w{4,12}ing|confusing|mixing|ignoring)",
        r"^you (?:keep|kept) (?:on )?(?!going|doing (?:great|what))\w{2,20}ing",
        r"(?:youre|you are) still \w{2,20}ing",
        rf"{_YOU} (?:{_ACTED}) {_SOME}(?:again|instead|without (?:asking|telling|checking|running))",
        rf"{_YOU} (?:{_ACTED}) [^.]{{1,60}}(?:but|when|although) (?:i|we) (?:asked|said|wanted|use|need|"
        rf"only)",
        r"like you (?:just )?(?:did|have been)",
        r"\A(?:i think |it looks like )?(?:you (?:just )?(?:edited|modified|updated|changed|made|put|used)|"
        r"(?:youre|you are) (?:editing|making|using|in)) [^.]{1,80}, not",
        r"(?:dont|do not) think (?:you underst(?:an|oo)d|thats (?:right|correct))",
        r"(?:this|that) (?:doesnt|does not) (?:seem|look) (?:right|correct)|^still (?:incorrect|not right)",
        r"your (?:last )?(?:change|fix|edit|solution)e?s? (?:did not|didnt|(?:does|do|are|is) ?no?t)",
        r"\Anot (?:the|that|this) [^.,]{1,40}$",
        r"\A(?:i think )?you (?:just|seem to (?:be|have)) [^.]{0,40}(?:wrong|\w{2,12}ed (?:all|my|your))",
        rf"\Ayou (?:only {_FEW}(?:{_ACTED})|(?:didnt|did not) (?:get|understand))|"
        r"(?:error|bug) you (?:just )?\w{2,15}ed",
        r"\A(?:youre|you are) (?:still not|(?:editing|making changes|referencing|looking) (?!good|great))",
        r"\Ai (?:dont|do not) (?:like|want) (?:this|that)|"
        r"^(?:that|this) (?:\w{2,15} )?(?:didnt|did not) help",
        r"\Ai mean (?:the|about|i want)|^(?:please )?(?:just )?listen to me",
        # A reminder of what was asked.
        r"^im (?:specifically |actually )?(?:asking|talking) about",
        r"i (?:already |just |specifically |explicitly |clearly )?(?:told|asked) (?:you|u) "
        r"(?:to|not|never|before|already|twice|earlier|no|we|that we|for)",
        r"^(?:like |as )?i (?:already |just |specifically |explicitly |clearly )?(?:said|told you)"
        rf"(?=[^.]{{0,50}}\b(?:not|no|never|dont|only|always|{_DO})\b)",
        r"^i (?:asked|told) you to [^.]{1,80}, not|"
        r"^i (?:specifically )?(?:meant(?! to\b)|(?:only|specifically|explicitly) (?:asked|wanted|said))",
        r"^i (?:asked for|wanted(?! to\b)) [^.]{1,80} (?:not|you)",
        r"(?:i|nobody|no one) (?:(?:never|didnt|did not) (?:ask|asked|say|said|tell you|told you|want you)|"
        r"(?<!i )(?:asked (?:you|for)|told you))",
        r"(?:we|weve|we have|ive|i have) (?:already )?(?:discussed|been over|gone over|went over|"
        r"talked about|"
        r"been through|said|explained) (?:this|that)(?=[,:;.!]| -| already| before|$)",
        r"for the (?:last|second|third|\w{2,9}th) time(?=[,:])|^again[,:] (?:no|dont|do not|never|use)",
        # An order to stop or to undo.
        r"^(?:dont|do not|never) (?:ever )?do (?:that|this|it)",
        rf"^(?:dont|do not|never) (?:ever )?(?:{_DO}) [^.]{{0,80}}(?:again|any ?more|like that|"
        rf"without asking)",
        rf"^(?:please (?:dont|do not|never)|dont ever) (?:{_DO})",
        r"(?:isnt|not) the \w{1,20} i (?:meant|described|asked|wanted|mentioned)",
        r"^(?:dont|do not|never) [^.]{1,80}without (?:asking|checking with|telling)",
        r"^(?:stop|quit) (?![^.]{1,60}(?:first|then|when|after|before)\b)(?!everything|anything|something|"
        r"string|ping|listening|polling|staging)\w{2,20}ing",
        r"^(?:cut it out|knock it off|stop (?:that|it)(?=[,.!]|$)|enough with the)",
        r"^(?:undo|revert|roll back) (?:that|this|it|those|these|what you|your)",
        r"^(?:undo|revert) the [^.,]{1,60}[,;] (?!then|and)\w{1,20}",
        r"^(?:put|change|switch|move|set|roll) (?:it|that|them|those) back",
        r"^(?:next time|in (?:the )?future),? (?:please )?(?:dont|do not|always|never|tell|just|" + _DO + ")",
        r"^instead of [^.]{1,60}like (?:that|this)",
        # A contrast: "X, not Y".
        r"^(?:we use|were using|were on|we (?:always|only) use|use|"
        r"(?:its|it is|thats)(?! (?:fine|ok|good|just)\b)|it should be|should be|"
        r"(?:this|the|our) \w{1,20} (?:uses|is called|is named|should be)) [^.,]{1,50},? not (?!sure|bad|"
        r"that|"
        r"a big|too|so|just|only|really|yet|to\b)[^ ]{1,40}(?: [^ ]{1,40}){0,2}$",
        r"\A[^ ,]{1,30}(?: [^ ,]{1,30})?, not (?!sure|bad|yet|really|now|today|much|at|too|so|me|quite|a\b)"
        r"[^ ,]{1,30}(?: [^ ,]{1,30})?$",
        r"^(?:this|that|it) (?:isnt|is not) an? [^.,]{1,40}[,;] (?:its|it is|we use)",
        r"^we (?:dont|do not|never) (?:use|do (?:that|it))",
    ),
    rhetorical_questions=(
        r"why (?:are|did) you (?:using|use|adding|add|put)[^.]{1,60}(?:again|when (?:i|we)|instead of what)",
        r"why (?:did|would|have|are|do) (?:you|u) (?:just |still |even )?(?:keep|delet|remov|chang|touch|"
        r"ignor|overwr|rewr|revert|renam|edit|modif|commit|push|skip|disabl|drop|hard.?cod)\w{0,6}",
        r"why (?:did|would) you (?:start|go|make|create|run)|why not just|"
        r"i thought (?:we (?:were|wanted|agreed|decided|said)|i (?:said|told|asked))|"
        r"why (?:didnt|did not|arent|havent|wont) (?:you|u)|why (?:are|do) you (?:still|always)|"
        r"what (?:\w{2,4} ){0,3}are you (?:\w{1,9} )?(?:doing|talking about)",
        r"^(?:thats|that is|this is) (?:way |far |much )?too (?:clever|complex|complicated|verbose|hacky)",
        r"\Ano (?!errors|problems|worries|thanks|issues|changes)(?:[^ ,]{1,20} ){1,2}[^ ,]{1,20}s!",
        r"\Adid you (?:actually|even|follow)|"
        r"(?:can|could) (?:you|we) (?:please )?(?:revert|undo) (?:th|all|your)\w{0,3}|"
        r"why (?:on earth|the \w{4}) (?:did|are|would) you",
        r"didnt i (?:just |already )?(?:say|tell|ask)|who (?:told|asked) you|"
        r"what did i (?:just )?(?:say|tell)",
        r"how many times (?:do|have|must) i|^again with",
    ),
    doubts=(
        # A question about what the agent did, or about what was agreed.
        r"(?:^(?:whyd?|how come)|why (?:\w{1,9} ){0,3}(?:you|u|we))"
        r"(?![^.]{0,200}(?:think|recommend|suggest|fail|crash|slow|error))|"
        r"^(?:did|have) you (?:just|actually|even|really|follow|read|forget)|are you sure|"
        r"^(?:(?:when )?did i|who) (?:ever )?(?:ask|tell|told|say|said)\w{0,2}|^rules?(?=:)",
        r"^(?:didnt|shouldnt|isnt|arent|werent|wasnt|havent) (?:we|you|i|that|this|it)|supposed to|"
        r"i thought",
        # What the agent did.
        rf"(?:^|(?:think|like|but|and|since|now|seems|because|sure|error|bug) ){_YOU}(?: only| even| never)? "
        rf"(?:{_ACTED}|said|didnt|did not|havent|dont|keep|seem|should|need to|(?!need)\w{{2,15}}ed)",
        r"^(?:youre|you are) (?:still |literally )?(?:not|in|(?!going|doing great)\w{2,15}ing)|"
        r"your (?:last|\w{0,9} ?(?:change|fix))\w{0,2}",
        # It did not help.
        r"^(?:that|this) (?:\w{2,15} )?(?:didnt|did not|doesnt|does not) (?:help|fix|solve)|^not helping|"
        r"changed nothing|nothing changed|worse|still (?:wrong|incorrect)|"
        r"(?:not|didnt \w{2,9}) (?:as|what) i",
        # What was meant.
        r"^(?:i mean|im (?:\w{2,15} )?(?:asking|talking about)|the point is)|i (?:\w{2,12} )?(?:asked|said|"
        r"told you|meant|instructed)|i (?:actually|only|just) want(?:ed)?",
        r"^(?:remember|keep in mind)(?! to\b)|^use [^.]{1,40} (?:not|instead of)|like to avoid",
        r"(?:can|could|would) you (?:please )?(?:stop|not)|(?:cant|couldnt) (?:we|you) (?:just|use)|"
        r"listen to me|come on",
        # A refusal.
        r"\A(?:no+|nope|nah)(?! (?:\w{2,15} )?(?:errors?|problem|worries|need|thanks|idea|change|luck)|"
        r" (?:veo|hay|se|funciona|entiendo))(?= )|"
        r"\A(?:not|dont|do not|stop|wait|actually|instead)(?! (?:worry|forget|sure|bad|yet|now|here|for)\b)",
        r"(?:i|we) (?:dont|do not|didnt) (?:want|like|need|care)|doesnt (?:need|belong)|"
        r"shouldnt|should not|(?:we|you|it|that|this) should never|"
        r"revert|undo(?! (?:support|button|feature))|redo(?:ne)?|scratch that|"
        r"(?:go|change) back|discarded",
        r"(?:^|and )(?:do not|dont|never) (?!worry|forget|hesitate|know|see|think|write|code|stop)\w{2,15}",
        # A verdict.
        r"^(?:thats|that is|this is|it is|its|this|that) "
        r"(?:\w{2,12} )?(?:not(?! (?:bad|\w{2,12}ing|a problem))|"
        r"isnt|wrong|too|stupid|horrible|terrible|overkill)|(?:the|is|are) wrong|incorrect\w{0,2}|"
        r"unn?ecc?[ea]ss?ar\w{1,4}|too (?:much|many|complex|complicated)|hard.?coded|over.?engineer\w{0,3}|"
        r"[^ ], not (?!sure|bad|yet|just|only)\w{1,20}",
    ),
    complaint_hints=(
        # What the agent did.
        rf"(?<!thank )(?<!can )(?<!could )(?<!did )(?<!have )(?<!do )(?<!where )(?<!but )(?:{_YOU}|youre|"
        rf"you are) (?!got)(?:{_ACTED}|keep \w{{2,15}}ing|said|told me|claimed|assumed|didnt|did not|havent|"
        rf"(?!need|mentioned|suggested|proposed|recommended)\w{{2,15}}ed)|"
        r"your (?:\w{1,15} )?(?:fix|change|patch|edit|code|version|answer|solution|commit|test|query|"
        r"regex)e?s?",
        # A fault in "that".
        r"^(?:that|this|it|those) (?:\w{1,15} )?(?:wont|will not|will break|would break|breaks|broke|doesnt|"
        r"does not|isnt|is not|wasnt|makes (?:it|no|things)|(?:is|was) deprecated|"
        r"\w{2,15} too (?:much|many))|"
        r"^(?:thats|that is|this is|those are|its) (?:not (?!bad|a (?:problem|big)|urgent)\w{1,20}|"
        r"the (?:old|opposite)|overkill|deprecated|outdated|worse|(?:way |far |much )?(?:too|more than))|"
        r"^(?:way |far |still )?too (?!bad|late|easy)\w{2,15}|^not (?:the|in|that|this|all)|unnecessary",
        # An objection or a groan.
        r"\A(?:ugh+|argh|wtf|whoa|hold on|hang on|wait|(?:hm+|um+|uh|oh),? no|no+(?=[,.!]| no\b|$)|nope|nah|"
        r"seriously|come on)",
        # What was asked before.
        r"(?<!way )(?:i|ive) (?:only |just )?(?:asked|wanted(?! to)|said|told you|mentioned|described|"
        r"specified|meant(?! to))|i (?:didnt|did not|never) (?:want|mean|approve|agree|request)\w{0,2}|"
        r"we agreed|^again|yet again|once again",
        # A ban.
        rf"^(?:dont|do not|never|(?:you )?(?:dont|no) need to) (?:just |ever )?(?:{_DO}|"
        rf"\w{{0,9}}(?:ise|ize|ate))|^no more|^(?:stop|avoid) \w{{2,20}}ing",
    ),
    request_hints=(
        r"^(?:just |only )?(?:restore|revert|undo|go back|bring \w{1,9} back|redo|stick (?:to|with)|"
        r"keep(?! it$)|"
        r"leave|use|remove|drop|take \w{1,9} out|fix (?:it|that))|"
        r"^(?:just|only) \w{2,15}|instead|rather than|, not (?!sure|bad)\w{1,20}|(?:,|for) the \w{1,15} one$|"
        r"from now on",
        r"should(?:nt| not)? (?:be|go|use|have|return|stay)|(?:has|have|needs?) to (?:be|go|stay)|"
        r"you (?:need|have) to|these are|must|supposed to|belongs?|"
        r"(?:we|were) (?:always|never|only|dont|use|write|keep|prefer|moved|switched|on)|"
        r"in this (?:repo|project|codebase)|i prefer",
        r"wrong|incorrect|(?:are|is) off|(?:will|would) do|"
        r"(?:our|the) (?:\w{1,15} )?(?:convention|style guide)s?|"
        r", (?:it|that) (?:hides|breaks|makes)|already exists?|(?:moved|renamed) to|\w{2,15} before$",
        r"but (?:it|they|you|i|we) (?:\w{2,6}nt|is not|did not|never|still|asked|need)|at all|"
        r"(?:like|as|than) i|without (?:asking|checking|telling)|and (?:this|that|you) (?:is|gave|made|did)",
    ),
    openers=r"(?:no+|nope|nah|wrong|stop|wait,? no|no no)(?= ?[,.!:;-]|"
    r" (?:dont|do not|use|not|i meant|i want|thats)\b)"
    r"|actually(?=,? (?:no|dont|do not|use|it should|we use|[^.]{1,80}(?:instead|, not)|"
    r"(?:fix|change|remove|delete|put|try|run|make it|go with)(?![^.]{0,80}(?:too|also|as well)\b))\b)",
    directives=rf"{_DO}|dont|do not|do it|try|fix|i want|go with|stick|switch|not|never|instead|only|"
    r"go back|start (?:with|over|from)|should|must|"
    r"has to|needs to|belongs?|goes|lives?|the other|its|isnt|doesnt|uses|(?:the|that|this|our) "
    rf"{_SOME}(?:is|are|was|were)",
    fillers=r"ugh+|hm+|um+|uh+|oh|argh|hey|wait|ok|okay|dude|man|sorry|but|and|also|please|pls|so|well|"
    r"actually",
    harmless=(
        r"if|unless|whether|in case|maybe|perhaps|suppose|imagine|wonder\w{0,3}|"
        r"(?:dont|do not) think(?! (?:you underst|thats (?:right|correct)))|"
        r"not saying|(?:isnt|wasnt|not) (?:your|on you|because of you)",
        r"when(?:ever)? (?:you|its|it is|the user)|make sure|"
        r"(?:he|she|they|\w{2,20}(?:er|ers|ent|or)) (?:said|wrote)",
        r"says|saying|complain\w{0,3}|told me|tells me|i thought",
        r"(?:never|dont) (?:mind|worry|give up)|stop (?:here|there|for (?:now|today))",
    ),
    agreement=r"(?:looks?|sounds?|seems?|is|are|was|thats|its|all) (?:all |really |totally )?(?:good|great|"
    r"fine|"
    r"perfect|ok|okay|right|correct|enough|all)|thanks|thank you|thx|no (?:worries|problem|need|rush|idea)|"
    r"perfect|works|worked|as (?:it )?is|go ahead|carry on|"
    r"(?:keep|leave) (?:it|that|them)(?=,|$)|not (?:yet|now|today|really|sure|needed|necessary)|"
    r"for (?:now|today)|i (?:havent|dont|didnt|can|cant|have|think|am)|im|ill|ive|youre right|nothing",
    praise=r"great|perfect|nice|love|awesome|excellent|well done|good (?:job|work|catch|call|idea)|"
    r"looks good|lgtm|thanks|thank you|(?<!it )works|worked|fixed it|(?:is|thats|its) fine|youre right|"
    r"no (?:worries|problem)",
    apologies=r"my (?:bad|mistake|fault|typo|error)|i was (?:wrong|mistaken)|i (?:misread|misspoke|mistyped)|"
    r"(?:just )?kidding|you were right",
)

# English has no imperative ending, so this is any word that is not plainly something else.
_VERB = (
    r"(?!(?:mind|know|think|see|get|have|need|want|been|seen|heard|had|got|saw|thought|said|did|was|were|are|"
    r"can|could|will|would|the|an?|in|on|at|to|i|we|you|it|there|again|so|good|nice|what|why|how)\b)"
    r"(?:_|[a-z-]{2,20}(?<![^su]s)(?<![^eb]ed)(?<![^r]ing))"
)
# Verbs for how work is done, as stems. A ban on any other ("don't start servers") is mostly for the moment.
_MANNER = (
    r"(?:us|add|put|includ|writ|mock|hard.?cod|swallow|ignor|suppress|silenc|catch|throw|log|print|stor|"
    r"expos|import|nest|abbreviat|duplicat|rely|leav|mention|say|call|force.push|amend|reformat|invent|assum)"
)
_DONT = r"(?:dont|do not|(?:you|we) (?:shouldnt|should not|must not)|id rather you didnt|i told you not to)"
_PLEASE = (
    r"(?:(?:make sure|be sure|remember|dont forget) (?:to|you|that you) |(?:i want|i need|id like) you to |"
    r"(?:you|we) (?:should|must|need to|have to) |lets )?"
)
_PROJECT = r"(?:this|our|my|all(?: my| our)?) (?:repo|repository|project|codebase|monorepo|team|company)s?"
# What the agent produces again and again, whatever the task.
_WORK = (
    r"(?:commits|(?:commit|pr) (?:message|subject|title|description|body)s?|prs|pull requests|branches|tests|"
    r"fixtures|comments|docstrings|docs|documentation|imports|exports|functions|methods|classes|variables|"
    r"constants|\w{0,4}names|files|modules|components|types|migrations|dependencies|secrets|keys|scripts|"
    r"queries|timestamps|dates|logs|(?:error|log) messages|endpoints|lines|releases|deploys|strings|"
    r"answers|replies|responses|explanations|summaries|code)"
)
_EVERY = r"(?:every|each) (?:new )?(?:pr|pull request|commit|push|change|edit|feature|bug ?fix|release|task)"
_OCCASION = (
    rf"(?:{_EVERY}|(?:every|each) time you|whenever you|(?:before|after) (?:you )?(?:commit|push|merg|deploy|"
    r"releas|open|delet|install|pull|edit|runn|add)(?:e|t?ing)?(?! (?:the|my)\b))"
)
_PLURAL = r"(?!changes|things|its|this|his|yours)[\w-]{1,20}[^su ,]s"
_FOLDER = r"(?:(?:[\w.-]{2,20} )(?:folder|directory|dir)|\.[a-z]{2,12}|lock ?files?)"
_INSTEAD = r"(?:,? (?:and |but )?(?:not|never)|,? instead of|,? rather than)"

RULES = RulePhrases(
    cues="""
        always never _ever_ now_on forward here_on future _time_ whenever _when_ before_ after_ _we_
        _our_ _repo
        _were_ project codebase team company prefer favo _i_like _i_hate _i_want dont didnt _not_ _no_ _stop_
        _quit_ avoid _use instead rather _stick_ _only_ _keep_ _write_ _put_ _name_ _prefix_ _indent_ _answer_
        _reply_ _respond_ _speak_ _talk_ should _must_ _to_be_ _go_ _goes_ _live belong _are_ _is_ _call_me
        _port_ every each_ _all_ _new_ default convention policy
    """,
    standing=(
        rf"{_PLEASE}(?:we )?(?:always|never|not ever|{_DONT} ever)(?: ever)? {_VERB} {_WORD}",
        rf"(?:the )?(?:agent|assistant|claude|codex|(?:cursor )?ai) (?:should|must) (?:always|never) {_VERB}",
        r"always (?:have|get) (?:an?|my|approval)|you are not allowed to",
        rf"(?:from now on|from here on(?: out)?|(?:going|moving) forward|as a rule),? {_WORD} {_WORD}",
        rf"(?:in (?:the )?future|next time),? (?:please )?{_PLEASE}(?:{_DONT} )?{_VERB} {_WORD}",
        rf"(?:by default|in general),? (?:{_DONT} )?{_MANNER}e? {_WORD}",
        r"(?!what|how)[^,]{8,100},? (?:from now on|going forward)$",
        rf"(?:(?:{_DONT}|i dont want you to) {_VERB}|no new) [^,]{{0,80}}(?:ever again|any ?more|unless i|"
        r"without (?:asking|my|checking|permission))",
        rf"(?:whenever|(?:every|each|any) ?time) (?:you|we) [^,]{{1,80}} {_WORD}",
        rf"(?:{_OCCASION}|when (?:you )?"
        r"(?:writ|add|creat|run|commit|mak|chang|edit|work|us|test|fix|nam)(?:e|[nt]?ing)? (?!the\b))"
        rf"[^,]{{0,50}}, (?:please |(?:can|could) you )?(?:{_DONT} )?{_VERB} {_WORD}",
        r"we (?:only |all )?(?:use|prefer|follow|write|indent|squash|deploy|target|standardi[sz]ed on) "
        rf"{_WORD}",
        rf"we (?:dont|do not) (?:do|allow|commit|push|deploy|edit|merge|{_MANNER}e?) {_WORD}",
        rf"(?:{_DONT} use|(?:were|we are) using) {TOOLING}|"
        rf"use {_FEW}(?:{TOOLING}|_){_INSTEAD} (?:{TOOLING}|_)",
        rf"(?:we {_VERB}|(?:were|we are) (?:using|on)|our {_WORD}) [^,]{{1,50}}, (?:not|never) {_WORD}",
        rf"(?:(?:in|for) {_PROJECT}|here),? we {_WORD} {_WORD}|(?:in|for) {_PROJECT},? (?:{_DONT}|use)",
        rf"(?:we|no|use|{_DONT}|(?!what|where|how|which)\w{{3,20}} (?:is|are)) [^,]{{1,60}} in {_PROJECT}",
        rf"in {_PROJECT},? (?!the|there)(?:{_WORD} ){{1,2}}(?:are|go|must|should) {_WORD}",
        rf"in {_PROJECT},? [^,]{{1,60}}, (?:not|never) {_WORD}|when(?:ever)? i (?:say|ask for) [^,]{{1,40}},",
        rf"{_PROJECT} (?:only |always )?(?:uses|follows|requires|is on|doesnt use|does not use)",
        rf"(?:our|the) {_FEW}(?:convention|policy|house style) (?:here )?is",
        rf"i (?:always |generally |usually |really )?prefer (?!to\b|the\b)(?:{TOOLING}|{_WORD} {_WORD})|"
        r"i (?:always|never) (?:want|use)",
        rf"i (?:prefer|like|want|need) [^,]{{1,60}} {_OCCASION}|call me (?!back|later)[a-z]{{2,20}}$",
        rf"(?:(?!the\b){_WORD} ){{0,2}}{_WORK} (?:should|must|are) (?:always|never) "
        r"(?!failing|broken|slow|passing|empty|wrong)\w{2,20}",
    ),
    orders=(
        rf"{_DONT} {_MANNER}e? {_WORD}|(?:stop|quit|avoid) {_MANNER}[tg]?ing {_WORD}",
        rf"(?:{_DONT} {_VERB}|(?:stop|quit|avoid) \w{{2,20}}ing) [^.]{{0,80}}(?:{_OCCASION}|always|every|"
        rf"by hand|manually|directly|generated|(?:in|for|to) {_FEW}{_WORK}|to (?:main|master|make)|"
        r"\S{1,40}/)",
        rf"(?:{_DONT} {_VERB}|(?:stop|quit|avoid) \w{{2,20}}ing) (?:{_WORD} )?{_PLURAL} "
        rf"(?!and\b|just){_WORD}",
        rf"(?:stop|quit) (?:creat|generat|ask|commit|push|install|wrapp)t?ing (?:{_WORD} ){{0,2}}{_PLURAL}",
        rf"{_DONT} (?:commit|edit|touch|modify) {_FEW}{_FOLDER}",
        r"(?:stop|quit|dont|do not) (?:apologi[sz](?:e|ing)|ask(?:ing)? (?:me )?for)",
        rf"(?:avoid(?! \w{{2,20}}ing)|prefer|favou?r) {_WORD}",
        rf"(?:for {_FEW}{_WORD} )?{_PLEASE}(?:only )?(?:use|stick (?:to|with)) (?:{_FEW}{_WORD} )?"
        rf"(?:{_WORD}(?:{_INSTEAD}| over| for| when| everywhere| only)|{TOOLING}|_[ _]{{0,2}}$|"
        rf"{_WORD} (?:{_WORK}|spelling|english|quotes|indent\w{{0,5}}|style|syntax|naming|conventions|"
        r"patterns))",
        rf"(?:{_WORD} ){{0,6}}(?:{TOOLING}{_INSTEAD}|{_WORD}{_INSTEAD} {TOOLING})",
        rf"(?:i (?:like|want) |{_VERB} )?{_FEW}{_WORK} (?!first)[^,]{{1,40}}, (?:not|never) {_WORD}",
        rf"only \w{{2,15}} {_FEW}(?:when|if) (?:i|asked|told|necessary|needed)",
        rf"no (?:more )?(?:{TOOLING}|(?!need|problem|error|change)(?:{_WORD} ){{1,2}}in {_FEW}{_WORK})",
        rf"(?:keep|name|prefix|indent) {_FEW}{_WORK} (?!\w{{2,12}}ing){_WORD}|indent with",
        rf"(?:write|put|i want) {_FEW}{_WORK} (?:in|under|next to|as|with|at)(?! \S{{1,60}}\.\w)",
        rf"(?:{_WORD} ){{0,2}}{_WORK} (?:(?:should|must|(?:have|has|needs?) to) (?:not )?"
        r"(?:be(?! \w{2,12}ing| fine| ok)|have|use|follow|go|include|start|end|stay|live)|"
        r"(?:go|goes|lives?|belongs?) (?:in|under|through|next to))",
        rf"(?:(?:all|new|all new) {_WORK}|{_EVERY}) (?:needs?|must|should|gets?|has to|requires?)",
        rf"{_PLEASE}{_VERB} [^,]{{0,60}}{_OCCASION}|(?:ask|check with) (?:me )?(?:first )?before",
        r"(?:answer|reply|respond|speak|talk)(?: to me| me)? (?:only )?in \w{3,12}(?:ish|ese|an|ch)",
        rf"i (?:hate|dont like|dont want) {_FEW}(?:{_WORK}|{TOOLING}|when you)",
    ),
    facts=(
        rf"we (?!should|must|dont|do|just|still|already|also|both|now|agree|mean){_VERB} "
        r"(?![^,]{0,60}\bthe\b)"
        rf"{_WORD} {_WORD}",
        rf"our (?:{_WORD} ){{1,3}}(?:is|are|uses?|runs?) (?!\w{{2,15}}ing|broken|down|not|still){_WORD}",
        rf"(?:{_WORD} ){{1,5}}(?:is|are) (?:\w{{2,15}}ed|written|kept|built) [^,]{{0,40}}, not {_WORD}",
        rf"the (?:{_WORD} ){{1,3}}is {TOOLING}|(?:{_WORD} ){{1,3}}(?:runs|listens) on port",
        rf"(?!the\b)(?:{_WORD} )?{_PLURAL} (?:go|belong) (?:in|under|through)",
        rf"(?:{_WORD} ){{1,4}}(?:(?:belongs?|go|goes|are|is) (?:in|under|at) (?:_|\S{{0,40}}/)|"
        r"lives? (?:in|under))",
        rf"(?:{_WORD} ){{1,4}}(?:(?:is|are) (?:handled|managed|generated) by|here (?:is|are))",
        rf"(?:the|my) (?:{_WORD} ){{1,3}}(?:is|are|uses|runs on) {_FEW}{_WORD}, not {_WORD}$",
        rf"no (?!need|problem|error|change|test|luck|thank|worr|idea|more)(?:{_WORD} ){{1,2}}\w{{2,20}}s$",
    ),
    fillers=r"ok(?:ay)?|yes|yeah|thanks|great|good|ugh+|hm+|um+|oh|hey|dude|sorry|but|and|also|please|pls|so|"
    r"well|btw|by the way|fyi|actually|just|(?:important|note|one more thing)(?=:)|"
    r"for future reference|(?:(?:here are|a few|some|new|one|my|our|house|ground|general|coding|team) ){0,4}"
    rf"(?:rules?|conventions)(?: (?:for|in) {_PROJECT})?(?=:)",
    requests=r"(?:can|could|would) you(?= (?:please )?(?:always|never|stop|avoid))",
    objections=r"(?:no+|nope|nah|wrong|stop|wait|again)(?= ?[,.!:;-]|"
    r" (?:dont|use|we|never|always|no|dude)\b)|"
    r"(?:like |as )?i(?:ve| have)? (?:already |just )?(?:told you|said)(?! not)"
    r"(?: before| already| twice)?(?: that| to)?|"
    r"(?:remember|keep in mind|dont forget)(?! to\b)(?: that)?|reminder|for the \w{3,8} time",
    conditions=r"when|whenever|if|unless|before|after|for|in|on|with|while|from now on|next time",
    tasks=r"(?:and |so )?(?:now|lets|(?:can|could) you(?! (?:please )?(?:always|never|stop|avoid))|"
    r"go (?:ahead|back)|continue|carry on|try again|thanks|"
    r"(?:please )?(?:fix|redo|revert|undo|remove|change|update|rewrite) (?:it|that|this|them|those|the))",
    references=rf"(?!{_PROJECT})(?:this|these|those)|it|its(?! {TOOLING})|them|they|thats|(?:do|doing) so|"
    r"(?<![^i]s )that(?! (?:i|we|you|is|are|can|dont|do|have|\w{2,15}s)\b)|there|the (?:\w{2,12} )?ones?|"
    r"the (?:file|answer|bug|error|problem|issue|result|value|function|number|task|fix) (?:is|was)|"
    r"the (?:other|same|above|former|latter|previous|first|second|last)|"
    r"(?:option|approach|plan|step|phase|task|line) (?:#?\d{1,4}|[a-d])|#\d{1,6}",
    one_off=r"(?<!from )now|yet|today|tonight|tomorrow|this time|this one|for the moment|until|temporarily|"
    r"add more|"
    r"for (?:this|that)(?! (?:repo|project|codebase))|maybe|might|i guess|id like to|as (?:it )?is",
    behaviour=r"(?:the|a|each|every) (?:\w{2,15} )?(?:button|page|modal|sidebar|menu|screen|dialog|popup|"
    r"form|icon|card|header|footer|tab|dropdown|tooltip|spinner|banner|column|panel|ui|user|player)s?"
    r"(?! (?:component|name)s)|the app (?:should|must)|(?:show|display|hide|redirect|render|scroll)(?! me)|"
    r"click\w{0,3}|users|"
    r"\A(?:if|when) (?:the|an?)|red|green|blue|gr[ae]y|says ?[:,_]|(?<!i )said|wrote|told me",
    particular=r"the(?! (?:any|code|codebase|repo|project)\b)|my(?! (?:commits|comments))|an?|any$|anything|"
    r"everything|else|"
    r"write (?:any )?code$|too|much|more$|so|"
    r"again|\d{1,9}(?:px)?|(?<=s )here$|both|either|whatever|whichever|what|was",
    habitual=rf"(?:in|for|to|on) (?:all |your |the (?=pr|commit))?(?!the\b)(?:{_WORD} )?{_WORK}|every|each|"
    rf"everywhere|always|by hand|manually|directly|generated|{_OCCASION}|ask (?:me )?before|\A(?:all|new)|"
    rf"{TOOLING}|"
    r"(?:not|never|instead of) (?!the|an?\b|my|\d)|(?:should|must) (?:start|end|follow)|\S{1,40}/|"
    rf"(?:to|on|into) (?:the )?(?:main|master|prod|production)|when i|{_FOLDER}",
    reasons=r"because|since|before|after|when|unless|if|so|and|without|to (?:make(?! sure)|get|keep)",
)
