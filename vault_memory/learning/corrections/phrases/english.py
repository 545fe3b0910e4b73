"""Corrections in English."""

from vault_memory.learning.corrections.phrases import Phrases

_FEW = r"(?:[^ ,]{1,40} ){0,4}"
_SOME = r"(?:[^ ,]{1,40} ){1,6}"
_YOU = r"(?:you|u|youve|you have)(?: (?:just|still|also|completely|totally|clearly|accidentally|again))?"
_WRONG = r"(?:wrong|incorrect|not (?:quite |really )?(?:right|correct|true|accurate)|backwards|inaccurate)"
_WORK = (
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

PHRASES = Phrases(
    cues="""
        _you _u_ _no_ _noo nope _nah _not_ dont didnt doesnt isnt wasnt _wont never nobody wrong incorrect
        inaccurate correction backwards other_way close_but almost_but nearly_but nice_try _too_ _told asked
        _said meant wanted mentioned described specified agreed discussed _over_th talked_about been_through
        explained did_i_ many_times time_ future again instead _stop _quit avoid _cut_it knock_it enough
        undo revert _back_ break broke makes_ deprecated outdated overkill worse the_old opposite more_than
        unnecessary _ugh _argh _wtf _whoa hold_on hang_on _wait seriously come_on actually
        _your i_mean _im_ thought _still_ _we_ _stop scratch_ forget_ supposed should cant couldnt
        listen hard nothing discarded _over unn unec remember in_mind
        _rather _wrong _why how_come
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
        rf"{_YOU} (?:didnt|did not|havent|never) (?:even |actually )?(?:{_WORK}|follow|listen|update|fix|"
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
        rf"(?=[^.]{{0,50}}\b(?:not|no|never|dont|only|always|{_WORK})\b)",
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
        rf"^(?:dont|do not|never) (?:ever )?(?:{_WORK}) [^.]{{0,80}}(?:again|any ?more|like that|"
        rf"without asking)",
        rf"^(?:please (?:dont|do not|never)|dont ever) (?:{_WORK})",
        r"(?:isnt|not) the \w{1,20} i (?:meant|described|asked|wanted|mentioned)",
        r"^(?:dont|do not|never) [^.]{1,80}without (?:asking|checking with|telling)",
        r"^(?:stop|quit) (?![^.]{1,60}(?:first|then|when|after|before)\b)(?!everything|anything|something|"
        r"string|ping|listening|polling|staging)\w{2,20}ing",
        r"^(?:cut it out|knock it off|stop (?:that|it)(?=[,.!]|$)|enough with the)",
        r"^(?:undo|revert|roll back) (?:that|this|it|those|these|what you|your)",
        r"^(?:undo|revert) the [^.,]{1,60}[,;] (?!then|and)\w{1,20}",
        r"^(?:put|change|switch|move|set|roll) (?:it|that|them|those) back",
        r"^(?:next time|in (?:the )?future),? (?:please )?(?:dont|do not|always|never|tell|just|"
        + _WORK
        + ")",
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
        r"^(?:did|have) you (?:just|actually|even|really|follow|read|forget)|are you sure",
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
        rf"^(?:dont|do not|never|(?:you )?(?:dont|no) need to) (?:just |ever )?(?:{_WORK}|"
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
    directives=rf"{_WORK}|dont|do not|do it|try|fix|i want|go with|stick|switch|not|never|instead|only|"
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
