"""The words with which people state a password, by language."""

# Stems, which may take an ending: "Passworts", "пароля", "şifresi".
PASSWORD_STEMS = (
    *("passw", "passphrase", "pass phrase", "passcode"),
    *("kennwort", "wachtwoord", "passord", "lösenord", "adgangskode", "kodeord", "salasan"),
    *("contraseñ", "contrasen", "senha", "palavra-passe", "mot de passe", "phrase secrète", "parol"),
    *("hasł", "haslo", "heslo", "jelsz", "lozink", "парол", "κωδικό", "şifre", "sifre"),
    *("סיסמ", "كلمة المرور", "كلمة السر", "رمز", "पासवर्ड"),
    *("sandi", "kata laluan", "mật khẩu", "รหัสผ่าน"),
    *("密码", "密碼", "口令", "パスワード", "パスフレーズ", "暗証番号", "비밀번호", "비번", "암호"),
)
# These count only as whole words.
PASSWORD_WORDS = ("pw", "pwd", "mdp", "psk", "clave")
# These also mean "key", "word" or "symbol", or name a command.
AMBIGUOUS = ("clave", "parola", "parole", "رمز", "pwd")
# Words that begin with a stem: "passwordless", and "encryption" in Turkish, Korean and Chinese.
NOT_A_PASSWORD = r"passwordless | [şs]ifre (?: le (?!r) | li | siz ) | 암호화 | 密[码碼][学學]"

IS = r"""
    \b (?: is | was | be | becomes | remains | stays | reads
         | ist | lautet | war | är | er                     # Germanic
         | es | era | é | è | est | este | sont             # Romance
         | je | jest | это | είναι | هي | היא | adalah | yaitu | ialah | là
       ) \b
"""
# "Is", and words and signs that stand for it, at the end of the text before a value.
LINK = rf"""
    (?: {IS}
      | \b (?: now | still | currently | just | simply | use | try | type | enter | namely
             | jetzt | ahora | agora | теперь | sekarang )
      | ['’]s | คือ | [:=：→—–是为為成了はが는은] | -> | \s-
    ) [\s,]* $
"""
# "To", and the verbs of change with which it introduces a value. German puts the verb last.
TO = r"(?<!is[ ]) \b (?: to | auf | a | para | en | menjadi | jadi | ke ) \s+ $"
CHANGED = r"""
    \b (?: (?:re)?set | chang | rotat | updat | switch | default | geändert | gesetzt | cambi | alter | mud
         | (?:di)?ganti | (?:di)?ubah | qued | hasł )
"""
# Between a value and the word for password that follows it: "X is the", "X as your".
LINK_BACK = r"""
      (?: is | was | as | als | ist | es | como | comme | est | sebagai | adalah | это ) \b
    | [—–(=是をが] | 作为
"""
# "In Bitwarden", "dans le coffre": what follows is the name of an entry.
IN_A_STORE = r"""
    (?: \b (?: in | at | under | im | en | dans | no | na | nel | di | w | в ) [ ] (?: \w+[ ] )? | 在 [ ]? )
    (?: vault | 1password | bitwarden | keepass | lastpass | keeper | dashlane | key (?: chain | ring )
      | secrets? [ ] manager | \w*tresor | coffre | cofre | gestor | kluis )
"""
# The word after one of these is a name, a place or a tool.
BEFORE_A_NAME = """
    for of on in at from under by via into as with and or than user username account host server database item
    the a an our my their entry called named see ask branch commit ticket class id ssid network
    für von im auf unter bei de del en du dans sur para pour no na em untuk di для в на
"""
