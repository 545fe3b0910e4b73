"""Rules in English."""

from vault_memory.learning.corrections.rule_phrases import TOOLING, RulePhrases

_WORD = r"[^ ,]{1,40}"
_FEW = rf"(?:{_WORD} ){{0,3}}"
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

PHRASES = RulePhrases(
    cues="""
        always never _ever_ now_on forward here_on future _time_ whenever _when_ before_ after_ _we_
        _our_ _repo
        _were_ project codebase team company prefer favo _i_like _i_hate _i_want dont didnt _not_ _no_ _stop_
        _quit_ avoid _use instead rather _stick_ _only_ _keep_ _write_ _put_ _name_ _prefix_ _indent_ _answer_
        _reply_ _respond_ _speak_ _talk_ should _must_ _to_be_ _go_ _goes_ _live belong _are_ _is_ _call_me
        every each_ _all_ _new_ default convention policy
    """,
    standing=(
        rf"{_PLEASE}(?:we )?(?:always|never|not ever|{_DONT} ever)(?: ever)? {_VERB} {_WORD}",
        rf"(?:the )?(?:agent|assistant|claude|codex|(?:cursor )?ai) (?:should|must) (?:always|never) {_VERB}",
        r"always (?:have|get) (?:an?|my|approval)|you are not allowed to",
        rf"(?:from now on|from here on(?: out)?|(?:going|moving) forward|as a rule),? {_WORD} {_WORD}",
        rf"(?:in (?:the )?future|next time),? (?:please )?{_PLEASE}(?:{_DONT} )?{_VERB} {_WORD}",
        rf"(?:by default|in general),? (?:{_DONT} )?{_MANNER}e? {_WORD}",
        r"(?!what|how)[^,]{8,100},? (?:from now on|going forward)$",
        rf"(?:{_DONT}|i dont want you to) {_VERB} [^,]{{0,80}}(?:ever again|any ?more|unless i|"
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
