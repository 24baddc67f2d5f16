"""Turns that were taken back stay searchable and decide nothing."""

import json

import pytest

from support.sessions import ClaudeSession, Reading, write_lines

# A name, its parent's, and what it is. Prompts start with "p", replies with "r", and bookkeeping with "s".
SHAPES = {
    "a rewind": ("p1<- r1<p1 p2<r1 r2<p2 p3<r2 r3<p3 p4<r1 r4<p4", "p2 r2 p3 r3"),
    "with bookkeeping between": ("p1<- r1<p1 s1<r1 p2<s1 r2<p2 s2<r1 p3<s2", "p2 r2"),
    "to the start": ("p1<- r1<p1 p2<- r2<p2", "p1 r1"),
    "an edited prompt": ("p1<- r1<p1 p2<r1 p3<r1 r3<p3", "p2"),
    "parallel replies": ("p1<- r1<p1 r2<r1 r3<r1 p2<r3", ""),
    "two terminals": ("p1<- r1<p1 p2<r1 p3<r1 r3<p3 r2<p2", ""),
    "no parents": ("p1<- r1<- p2<- r2<-", ""),
    "a circle": ("p1<r1 r1<p1 p2<p2", ""),
}


def undecided(path):
    drafts = Reading(path, project="shop").drafts
    assert all(draft.extract != ("rewound" in draft.tags) for draft in drafts)
    return " ".join(draft.text for draft in drafts if not draft.extract)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_branch_that_a_later_prompt_replaced_is_rewound(tmp_path, shape):
    tree, rewound = SHAPES[shape]
    claude, pi = ClaudeSession("/src/shop"), [{"type": "session", "id": "s", "cwd": "/src/shop"}]
    for name, parent in (each.split("<") for each in tree.split()):
        role, parent = {"p": "user", "r": "assistant", "s": "system"}[name[0]], parent.strip("-") or None
        claude.record(role, name, uuid=name, parentUuid=parent)
        kind = "label" if role == "system" else "message"
        pi.append({"type": kind, "id": name, "parentId": parent, "message": {"role": role, "content": name}})
    assert undecided(claude.write(tmp_path / "claude.jsonl")) == rewound
    assert undecided(write_lines(tmp_path / "pi.jsonl", pi)) == rewound


def test_codex_rolls_back_the_prompts_that_still_stand(tmp_path):
    records = [{"type": "session_meta", "payload": {"id": "s", "cwd": "/src/shop"}}]
    for step in ("p1", "p2", "p3", 1, "p4", 2, "p5"):
        if isinstance(step, int):
            records.append({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": step}})
        else:
            records.append({"type": "response_item", "payload": {"type": "message", "role": "user", "content": step}})
            records.append({"type": "event_msg", "payload": {"type": "user_message", "message": step}})
    assert undecided(write_lines(tmp_path / "rollout.jsonl", records)) == "p2 p3 p4"


def test_opencode_keeps_what_was_undone_after_its_mark(tmp_path):
    messages = [{"info": {"id": name, "role": "user"}, "parts": [{"type": "text", "text": name}]} for name in "abc"]
    (tmp_path / "s.json").write_text(
        json.dumps({"info": {"id": "ses_1", "revert": {"messageID": "b"}}, "messages": messages})
    )
    assert undecided(tmp_path / "s.json") == "b c"
