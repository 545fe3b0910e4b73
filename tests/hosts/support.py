"""Calling the hosts' own functions, which take a client."""

from vault_memory.api.client import Caller, Client, working_folder
from vault_memory.base.paths import Home


def client_at(home):
    return Client.of(Home.locate(home), Caller(actor="cli", cwd=working_folder()))
