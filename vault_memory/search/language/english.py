"""What the analyser knows about English, beyond the stemmer."""

_STOP_WORDS = """
    a about again all also am an and another any anything are as at be because been being both but by can
    could did do does doing done each either else ever for from had has have having he her here hers herself
    him himself his how i if in into is it its itself just me might much my myself of on onto or other our
    ours ourselves out over please shall she should so some something such than that the their theirs them
    themselves then there these they this those through to too up us very was we were what when where
    whether which while who whom whose why will with would you your yours yourself
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Each group is a base form and the forms that a stemmer cannot trace to it. Forms that are more
# often another word (bit, ground, lay, rose, bound) are left out.
_IRREGULAR = """
    arise arose arisen, awake awoke awoken, become became, begin began begun, bend bent, blow blew blown,
    break broke broken, bring brought, build built, burn burnt, buy bought, catch caught, child children,
    choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
    flee fled, fly flew flown, foot feet, forbid forbade forbidden, forget forgot forgotten,
    forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, go went gone goes,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept,
    know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made, man men,
    matrix matrices, mean meant, meet met, mistake mistook mistaken, mouse mice, overcome overcame,
    override overrode overridden, overwrite overwrote overwritten, pay paid, person people,
    rebuild rebuilt, rerun reran, rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise risen,
    run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
    show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid,
    speak spoke spoken, speed sped, spell spelt, spend spent, spin spun, stand stood, steal stole stolen,
    stick stuck, strike struck, swear swore sworn, sweep swept, swim swam swum, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, tooth teeth,
    undergo underwent undergone, understand understood, undo undid undone, wake woke woken,
    wear wore worn, win won, withdraw withdrew withdrawn, woman women, write wrote written
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
