"""What else happens on a hook event, one module each. Every hook imports them all, so they must be light.

A module exports `react(call: HookCall) -> str | None`. It runs after the event was captured, and never while the
off switch applies. What it returns is given to the agent if `call.may_inject`; fence it first.
"""
