"""One memory on every machine, over the user's own git remote.

`exchange.sync` does it, `state.state` describes it and `background.start` detaches it.
"""
