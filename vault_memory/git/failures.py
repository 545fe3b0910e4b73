"""Naming why a fetch or push failed, and the way out, from what git and SSH printed."""

import re

ASKPASS = b'#!/bin/sh\nprintf "SSH asked: %s\\n" "$1" >&2\nexit 1\n'
"""Stands in for SSH's prompt, and answers nothing. Its question tells a locked key from a refused one."""

# The first pattern that matches decides. Its groups fill the advice.
_CAUSES = (
    (
        r"[Hh]ost key for (\S+) has changed",
        "The server's SSH host key has changed, so this may not be your server. Check the new fingerprint "
        "with its owner. If it is right, remove the old key with `ssh-keygen -R '{0}'`, then run "
        "`git ls-remote {url}` in a terminal and accept the new one.",
    ),
    (
        r"Host key verification failed",
        "The server's SSH host key is unknown on this machine, and sync never prompts. Run "
        "`git ls-remote {url}` in a terminal, check the fingerprint and accept it, then sync again.",
    ),
    (
        r"Enter passphrase for (?:key )?'?([^'\n]*)(?s:.*)Permission denied",
        "The SSH key {0} is locked with a passphrase, no agent holds it, and sync never prompts. Run "
        '`ssh-add {0}`, after `eval "$(ssh-agent)"` if no agent is running, then sync again.',
    ),
    (
        r'Load key "([^"]*)": bad permissions',
        "SSH ignores the key {0}, because other users can read it. Run `chmod 600 {0}`.",
    ),
    (
        r"Permission denied \([\w,-]*publickey|Too many authentication failures",
        "The server refused this machine's SSH key, or there is none. Add your public key to your account "
        "there, and check the user name in the address. `ssh-add -l` lists the keys that the agent holds.",
    ),
    (
        r"Permission denied \(",
        "The server wants an SSH password, and sync never prompts. Let it accept an SSH key.",
    ),
    (
        r"mismatched algorithms|does not support this repository's hash algorithm",
        "This vault and the remote use different hashes (one SHA-1, the other SHA-256), and git cannot sync "
        "between them. Create the remote with this vault's hash. Or set VAULT_MEMORY_HOME to a new folder, "
        'run `git clone {url} "$VAULT_MEMORY_HOME/vault"`, and copy your notes into it.',
    ),
    (
        r"unknown repository extensions? found",
        "The remote uses a repository format, such as reftable, that the git which serves it is too old "
        "to read. Upgrade that git.",
    ),
    (
        r"(?m)^(?:error|fatal): (?!.*fsck).*"
        r"(?:bad object refs/|corrupt|is empty|unable to read [0-9a-ft]|all necessary objects|inflate)",
        "A repository is damaged. Run `vault-memory doctor`, and `git fsck` on the remote.",
    ),
    (r"\[remote rejected\]", "The remote declined it. Check that its rules for the branch allow this push."),
    (r"fsck", "The remote holds a damaged or unsafe commit, so nothing was taken. Run `git fsck` there."),
    (r"No space left on device", "A disk is full. Free some space, then try again."),
)


def advice(said: str, url: str) -> str:
    for pattern, text in _CAUSES:
        if found := re.search(pattern, said):
            return text.format(*found.groups(), url=url)
    return "Check the address, and that git can reach it without asking for a password."
