#!/bin/sh
# Installed by vault-memory, which rewrites this file. To add a hook of your own, save it
# beside this one with ".chained" after its name. It runs first.
hook=@HOOK@
python=@PYTHON@
library=@LIBRARY@
allowed=@ALLOWED@

# Git lists what a push sends on standard input, and each hook must get the whole list.
if [ "$hook" = pre-push ]; then
    refs=$(cat)
fi
rewind() {
    if [ "$hook" = pre-push ] && [ -n "$refs" ]; then
        exec <<END
$refs
END
    fi
}

for chained in "$0".chained*; do
    if [ -x "$chained" ]; then
        rewind
        "$chained" "$@" || exit
    fi
done
rewind

# vault-memory scans its own commit messages and pushes before it starts git.
if [ "$hook" = commit-msg ] && [ -n "$VAULT_MEMORY_MESSAGE_SCANNED" ]; then
    exit 0
elif [ "$hook" = pre-push ] && [ -n "$VAULT_MEMORY_PUSH_SCANNED" ]; then
    exit 0
fi

if [ -x "$python" ] && [ -d "$library/vault_memory" ]; then
    exec "$python" -I -S -c '
import gc, os, sys
gc.disable()
sys.path.append(sys.argv[1])
from vault_memory.scanner.hook import main
os._exit(main(sys.argv[2:]))  # tidying up would only keep git waiting
' "$library" "$hook" "$allowed" "$@"
elif command -v vault-memory >/dev/null 2>&1; then
    exec vault-memory git-hook -- "$hook" "$allowed" "$@"
fi

echo "vault-memory is no longer installed where it was, so this cannot be scanned for secrets." >&2
echo "Install it again, run 'vault-memory doctor', and retry." >&2
exit 1
