import pytest

from solver_dagster.agents.tickets.adf import Node, to_text


def node(kind, *content, **attrs):
    children = [text(child) if isinstance(child, str) else child for child in content]
    return {"type": kind, "attrs": attrs, "content": children}


def text(words, *marks):
    marks = [{"type": mark} if isinstance(mark, str) else mark for mark in marks]
    return {"type": "text", "text": words, "marks": marks}


def line(*content):
    return node("paragraph", *content)


def item(*content):
    return node("listItem", line(content[0]), *content[1:])


def cell(*lines, **attrs):
    return node("tableCell", *map(line, lines), **attrs)


CASES = [
    (line(text("10", "strike"), "20"), "[struck out: ~~10~~]20"),
    (
        line(
            text("Drop ", "strike"),
            text("all", "strike", "strong"),
            text(" rows. ", "strike"),
            "No.",
        ),
        "[struck out: ~~Drop **all** rows.~~] No.",
    ),
    (
        line("10", text("3", node("subsup", type="sup")), text("i", node("subsup", type="sub"))),
        "10<sup>3</sup><sub>i</sub>",
    ),
    (line(text("a", "code"), text(" b", "em"), text(" c", "underline")), "`a` *b* <u>c</u>"),
    (line(text("a", "strong", "textColor"), text("b", "strong", "annotation")), "**ab**"),
    (line(text("spec", node("link", href="https://a.example"))), "spec (https://a.example)"),
    (node("heading", "Goal", level=2), "## Goal"),
    (
        node("orderedList", item("a", node("bulletList", item("b"))), item("c"), order=9),
        "9. a\n   - b\n10. c",
    ),
    (node("orderedList", item("a"), item("b")), "1. a\n2. b"),
    (node("orderedList", item("a"), order=0), "0. a"),
    (
        node(
            "taskList",
            node("taskItem", "a", state="DONE"),
            node("taskList", node("taskItem", "b", state="TODO")),
            node("blockTaskItem", line("c"), line("d"), state="TODO"),
        ),
        "- [x] a\n  - [ ] b\n- [ ] c\n      d",
    ),
    (node("decisionList", node("decisionItem", "Ship", state="DECIDED")), "- Decided: Ship"),
    (node("blockquote", line("a"), line("b")), "> a\n> b"),
    (node("panel", line("Not on Fridays"), panelType="warning"), "> [warning]\n> Not on Fridays"),
    (node("expand", line("a"), title="Old plan"), "> [Old plan]\n> a"),
    (node("nestedExpand", line("a")), "> [details]\n> a"),
    (node("codeBlock", "```\na", language="md"), "````md\n```\na\n````"),
    (node("layoutSection", node("layoutColumn", line("a"), node("rule"), line("b"))), "a\n---\nb"),
    (line("By ", node("date", timestamp="1767225600000")), "By 2026-01-01"),
    (
        line(node("status", text="BLOCKED"), node("placeholder", text="Type here")),
        "[status: BLOCKED]",
    ),
    (
        line(node("mention", id="1"), node("hardBreak"), node("emoji", shortName=":x:")),
        "@someone\n:x:",
    ),
    (node("blockCard", data={"url": "https://a.example"}), "https://a.example"),
    (
        node("mediaSingle", node("media", alt="error.png"), node("caption", "The error")),
        "[an attachment, error.png, which cannot be read here]\nThe error",
    ),
    (node("extension", extensionKey="chart"), "[chart, not shown here]"),
    (node("bodiedExtension", line("a"), extensionKey="excerpt"), "a"),
    (
        node(
            "table",
            node(
                "tableRow",
                node("tableHeader", line("x")),
                node("tableHeader", line("y"), colspan=2),
            ),
            node("tableRow", cell("a|b", rowspan=2), cell("1", "2"), cell()),
            node("tableRow", cell("3"), cell("4")),
        ),
        "x | y | y\n--- | --- | ---\na\\|b | 1<br>2 | \na\\|b | 3 | 4",
    ),
    (node("notYetInvented", line(text("a", "neitherIsThis"))), "a"),
]


@pytest.mark.parametrize(("block", "expected"), CASES)
def test_rich_text_keeps_its_meaning(block, expected):
    assert to_text(Node.model_validate(node("doc", block))) == expected
