from everwhen.graph.curation.subjects import HOW_TO_WORK, OTHER, Clues, in_order, subjects_of


def test_a_fact_goes_under_a_name_that_it_shares_or_else_with_what_was_said_nearest():
    facts = {
        Clues("FACT", subject="billing", names=("Redis",)): "billing",
        Clues("FACT", names=("retry.py", "Redis"), setting="talk", at=1): "Redis",
        Clues("FACT", names=("billing",), setting="talk", at=9): "billing",
        Clues("LESSON", setting="talk", at=3): "Redis",
        Clues("LESSON", names=("once",), setting="talk", at=8): "billing",
        Clues("RULE", setting="talk", at=8): HOW_TO_WORK,
        Clues("FACT", setting="README.md", setting_name="README.md"): "README.md",
        Clues("FACT", names=("alone",)): "alone",
        Clues("FACT"): OTHER,
    }
    assert subjects_of(list(facts)) == list(facts.values())
    assert in_order(facts.values()) == [HOW_TO_WORK, "billing", "Redis", "alone", "README.md", OTHER]


def test_a_name_that_most_facts_give_does_not_swallow_their_subjects():
    facts = [Clues("FACT", names=("Git", f"part {number // 2}")) for number in range(20)]
    assert subjects_of([*facts, Clues("FACT", names=("Git",))]) == [*(each.names[1] for each in facts), "Git"]
