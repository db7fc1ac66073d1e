from conftest import examples


def test_the_manuals_examples_run(in_examples):
    scope, blocks = {}, examples("guide/python.md")
    assert len(blocks) >= 4
    for code in blocks:
        exec(code, scope)
