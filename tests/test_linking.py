import random
import re

import pytest

from eeqa.document import Argument, Document, Event, Span
from eeqa.inference.examples import gold_draft


def marked(text, coreference=None):
    """A document with an event for each [bracketed] argument."""
    plain, events = text.replace("[", "").replace("]", ""), []
    for number, found in enumerate(re.finditer(r"\[(.*?)\]", text)):
        start = found.start() - 2 * number
        argument = Argument("Role", found[1], start, start + len(found[1]))
        events.append(Event("Type", Span.of(plain, 0, 1), [argument]))
    return Document(plain, events=events, coreference=coreference)


def names(text, coreference=None):
    return [c.answers[0].argument.entity for c in gold_draft(marked(text, coreference)).candidates]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Maria Okafor resigned on Monday. Police later arrested [Okafor].", "Maria Okafor"),
        ("President Tunde Okafor spoke. Police later arrested [Mr. Okafor].", "Tunde Okafor"),
        ("On Monday the mayor, Maria\nOkafor, quit. Police later\narrested [Okafor].", "Maria Okafor"),
        ("Émile Zoë, 41, resigned on Monday. Police later arrested [Zoë].", "Émile Zoë"),
        ("Investors sued Norvik Corp last year. In May, [Norvik] went bankrupt.", "Norvik Corp"),
        ("The World Trade Organization met. The [WTO] fined them.", "World Trade Organization"),
        ("The National Liberation Army (ELN) struck. The [ELN] then fled.", "National Liberation Army"),
        ("Maria Okafor resigned on Monday. [She] was arrested the next day.", "Maria Okafor"),
        ("Maria Okafor met John Reed on Monday. [She] was arrested the next day.", "Maria Okafor"),
        ("Police arrested John Reed, [who] had fled.", "John Reed"),
        ("Police arrested [the driver], John Reed, on Monday.", "John Reed"),
        ("John Reed, a former [soldier], was arrested.", "John Reed"),
        ("A bomb hit Pine Hill School on Monday. Police searched [the school].", "Pine Hill School"),
        ("Acme hired Ann on Monday. [The company] also opened an office.", "Acme"),
        ("Norvik Corp said on Monday that [it] would close.", "Norvik Corp"),
    ],
)
def test_an_argument_carries_the_name_that_it_stands_for(text, name):
    assert names(text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Police arrested [Maria Okafor] on Monday.",
        "John Reed met Paul Reed. Police later arrested [Reed].",
        "John Reed spoke on Monday. Police later arrested [Mrs Reed].",
        "George Washington spoke. A bomb exploded in [Washington].",
        "The Boston Marathon was held. A bomb exploded in [Boston].",
        "John Reed resigned on Monday. [She] was arrested the next day.",
        "John Reed spoke. Police arrested [a friend of Reed].",
        "John Reed spoke. Police arrested [a man].",
        "[He] was arrested.",
        "Acme hired Ann. Bolt hired Bob. [The company] grew.",
        "Norvik Corp closed. [It] rained.",
    ],
)
def test_no_name_is_better_than_a_doubtful_one(text):
    assert names(text) == [None]


def test_a_post_is_not_the_person_who_held_it():
    document = marked("[John Reed], a former [mayor], was arrested.")
    person, position = (event.arguments[0] for event in document.events)
    position.role = "Position"
    document.events = [Event("End", document.events[0].trigger, [person, position])]
    assert [a.entity for a in gold_draft(document).events()[0].arguments] == [None, None]


def test_a_documents_own_chains_overrule_the_linker():
    text = "John Reed met Dr Sam Vos. [He] fled. [The doctor] was held. [Reed] left."
    assert names(text, [[(14, 24), (26, 28), (39, 45)]]) == ["Sam Vos", "Sam Vos", None]


def test_mentions_of_one_entity_share_a_key():
    draft = gold_draft(marked("[Maria Okafor] resigned. [She] fled. [They] hid. [They] left."))
    keys = [draft.entities[a.start, a.end].key for event in draft.events() for a in event.arguments]
    assert keys[0] == keys[1] and len(set(keys)) == 3


def test_any_span_of_any_text_links_to_words_of_that_text_or_to_none():
    generator = random.Random(0)
    pieces = "Mr. Ann Lee U.S. of Bank the company she he who , . ( ) ELN É it said al- 's St. 7 A"
    words = [*pieces.split(), "\n\n"]
    for _ in range(300):
        text = " ".join(generator.choices(words, k=generator.randint(1, 25)))
        spans = [tuple(sorted(generator.choices(range(len(text) + 1), k=2))) for _ in range(3)]
        spans += [found.span() for found in re.finditer(r"\w+", text)]
        arguments = [Argument("Role", text[start:end], start, end) for start, end in spans]
        chains = [spans[:5]] if generator.random() < 0.3 else None
        document = Document(text, events=[Event("Type", Span.of(text, 0, 1), arguments)], coreference=chains)
        for argument in gold_draft(document).events()[0].arguments:
            assert argument.entity is None or argument.entity in " ".join(text.split())


def test_the_extractor_names_arguments_and_forgets_them_between_documents(extractor):
    first, second = extractor.pipe(
        ["Maria Okafor resigned. She was arrested on Monday.", "She was arrested."]
    )
    she = [a.entity for event in first.events for a in event.arguments if a.text == "She"]
    assert set(she) == {"Maria Okafor"}
    assert not any(argument.entity for event in second.events for argument in event.arguments)
