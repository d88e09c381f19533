import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eeqa
from eeqa import registry
from eeqa.errors import EeqaError, SchemaError, UnknownNameError
from eeqa.models.folder import Manifest, Model
from eeqa.schema import EventType, Role, Schema
from eeqa.schemas.files import apply_questions, load_schema, parse_schema, schema_to_toml

PRODUCTS = """name = "products"
[events.Recall]
description = "A company takes a faulty product back."
triggers = ["recall", "take back"]
[events.Recall.roles]
Company = { question = "Who is recalling the product?", kind = "person" }
Product = "What is recalled?"
"""
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def parse(text):
    return parse_schema(text, allow_paths=False)


def questions(schema, name="Recall"):
    return {role.name: role.question for role in schema.types[name].roles}


def test_a_schema_reads_the_same_with_a_bom_and_crlf(write):
    roles = (Role("Company", "Who is recalling the product?", "person"), Role("Product", "What is recalled?"))
    recall = EventType("Recall", "A company takes a faulty product back.", ("recall", "take back"), roles)
    saved = "\ufeff" + PRODUCTS.replace("\n", "\r\n")
    assert load_schema(write(saved)) == parse(saved) == Schema("products", {"Recall": recall})


@pytest.mark.parametrize("name", registry.built_in("schemas"))
def test_shipped_schemas_are_valid_and_survive_writing(name):
    schema = load_schema(name)
    assert schema == Schema.from_table(tomllib.loads(registry.find("schemas", name).read_text("utf-8")))
    assert parse(schema_to_toml(schema)) == schema


@pytest.mark.parametrize(
    ("old", "new", "line", "remedy"),
    [
        ("description", "descripton", 3, "Did you mean 'description'"),
        ("triggers", "Trigger", 4, "Did you mean 'triggers'"),
        ("Recall.roles", "Recall.role", 5, "Did you mean 'roles'"),
        ("[events.Recall]", "[event.Recall]", 2, "Did you mean 'events'"),
        ("question =", "qestion =", 6, "Did you mean 'question'"),
        ('"person"', '"firm"', 6, "person, place, time, other"),
        ('["recall", "take back"]', '"recall, take back"', 4, "must be a list"),
        ('"take back"', '" "', 4, "has no words"),
        ('"What is recalled?"', '["What?"]', 7, "one question"),
        ('"What is recalled?"', "“What is recalled?”", 7, "straight quotes"),
        ("Product =", "Company =", 7, "once"),
        ("Product =", "Product.Name =", 7, "'Product.Name', put it in quotes"),
        ("Product =", '"\\u001b[2J" =', 7, "'\\x1b[2J' cannot be a name"),
        ("events.Recall", "events.Goods.Recall", 2, "'Goods.Recall', put it in quotes"),
        ("[events.Recall.roles]", "", 6, "A role goes below"),
        ("[events.Recall]", '[events.Recall]\nextends = "phee"', 3, "move it above"),
        ("[events.Recall]", '[events.Recall]\nspans = "heads"', 3, "phrase, head"),
        ("[events.Recall]", "[[events.Recall]]", 2, "must be a table"),
        ('name = "products"', 'extends = "ace205"', 1, "Choose from: ace2005"),
        ('name = "products"', 'extends = "gone.toml"', 1, "No such file"),
        ('name = "products"', 'extends = "mine.toml"', 1, "leads back"),
        (PRODUCTS, "", 1, "no event types"),
    ],
)
def test_a_problem_has_its_file_line_and_remedy(write, old, new, line, remedy):
    path = write(PRODUCTS.replace(old, new))
    with pytest.raises(SchemaError) as raised:
        load_schema(path)
    first = str(raised.value).splitlines()[0]
    assert first.startswith(f"{path}:{line}: ")
    assert remedy in first


def test_lines_are_right_after_text_that_looks_like_keys():
    text = """# [events.B]
[events.A]
description = '''One
[events.B]
kind = "x" '''
triggers = [
  "a]", # ]
  "b\\"{",
]
roles = { X = { kind = "time" }, "Y\\u0041" = { kind = 1 } }
[events.'B']
roles.X.question = "Who?"
roles.X.kind = "x"
"""
    with pytest.raises(SchemaError) as raised:
        parse(text)
    assert [line.split(":")[1] for line in str(raised.value).splitlines()] == ["10", "13"]


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda n: f'[events.A]\ndescription = "{"word " * n}"', 240),
        (lambda n: f'[events.A.roles]\nB = "{"word " * n}"', 250),
        (lambda n: f"[events.A]\ntriggers = {['word'] * n}", 125),
        (lambda n: f"[events.{'A' * n}]", 200),
        (lambda n: "[events.A.roles]\n" + "".join(f'R{i} = "Who?"\n' for i in range(n)), 64),
        (lambda n: "".join(f'[events."rail::T{i}"]\n' for i in range(n)), 2000),
        (lambda n: "[events.A]\n#".ljust(n, "-"), 4_000_000),
    ],
)
def test_limits_are_where_the_docs_put_them(make, most):
    assert parse(make(most)).types
    with pytest.raises(SchemaError):
        parse(make(most + 1))


@pytest.mark.parametrize("unit", ["a = [", "a = {", "a."])
def test_deep_nesting_is_refused(unit):
    with pytest.raises(SchemaError, match="16 levels"):
        parse(unit * 100_000)


@QUICK
@given(st.integers(0, len(PRODUCTS)), st.integers(0, 30), st.text("[]{}=.,\"'\\#\n a1\0", max_size=6))
def test_a_damaged_schema_loads_or_gets_a_message(start, cut, noise):
    try:
        assert parse(PRODUCTS[:start] + noise + PRODUCTS[start + cut :]).types
    except SchemaError as error:
        assert str(error).startswith("schema:")


@QUICK
@given(st.text(max_size=9).filter(str.isprintable), st.text(max_size=30), st.sampled_from(["head", "phrase"]))
def test_any_text_survives_writing(name, text, spans):
    name, text = f"N{name}", f"word {text}"
    schema = Schema(
        text, {name: EventType(name, text, (text,), (Role(name, text),), spans), "B": EventType("B")}
    )
    assert parse(schema_to_toml(schema)) == schema


def test_unreadable_files_and_unknown_names(tmp_path):
    (tmp_path / "wide.toml").write_text(PRODUCTS, encoding="utf-16")
    with pytest.raises(SchemaError, match="Save it as UTF-8"):
        load_schema(tmp_path / "wide.toml")
    with pytest.raises(SchemaError, match="Cannot read"):
        load_schema(tmp_path)
    for name in ("ace", "", "x" * 5000):
        with pytest.raises(UnknownNameError, match="ace2005"):
            load_schema(name)


def test_extends_adds_types_and_merges_roles():
    base = load_schema("ace2005")
    schema = parse(
        f'extends = "ace2005"\n{PRODUCTS}[events."Life.Die".roles]\nVictim = "Who?"\nCause = "Why?"'
    )
    assert list(schema.types) == [*base.types, "Recall"]
    assert schema.types["Life.Marry"] == base.types["Life.Marry"]
    die = schema.types["Life.Die"]
    assert die.roles == (
        Role("Victim", "Who?", "person"),
        *base.types["Life.Die"].roles[1:],
        Role("Cause", "Why?"),
    )
    assert (die.description, die.spans) == (base.types["Life.Die"].description, "head")
    assert schema.types["Recall"].spans == "phrase"


def test_spans_at_the_top_set_every_type_that_does_not_say():
    schema = parse('extends = "ace2005"\nspans = "phrase"\n[events.New]\nspans = "head"')
    assert [name for name, each in schema.types.items() if each.spans == "head"] == ["New"]


def test_extends_is_relative_to_the_file_and_errors_name_the_right_one(write):
    child = write('extends = "../base.toml"', "sub/child.toml")
    write(PRODUCTS, "base.toml")
    assert load_schema(child) == Schema("child", parse(PRODUCTS).types)
    write(PRODUCTS.replace("triggers", "trigers"), "base.toml")
    with pytest.raises(SchemaError, match=r"base\.toml:4: "):
        load_schema(child)


def test_a_chain_of_extends_has_a_limit(write):
    write(PRODUCTS, "1.toml")
    paths = {n: write(f'extends = "{n - 1}.toml"', f"{n}.toml") for n in range(2, 10)}
    assert "Recall" in load_schema(paths[8]).types
    with pytest.raises(SchemaError, match="8 files"):
        load_schema(paths[9])


def test_text_from_elsewhere_cannot_read_files(write):
    text = f"extends = '{write(PRODUCTS)}'"
    assert "Recall" in parse_schema(text, allow_paths=True).types
    with pytest.raises(SchemaError, match="Unknown schema"):
        parse(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.toml", '[events.Recall.roles]\nCompany = "Who, then?"'),
        ("q.csv", 'Recall_Company,"Who, then?"'),
        ("q.CSV", '\ufeffType_Role,question\r\n\r\nRecall_Company, "Who, then?",,\r\n'),
        ("q.csv", "Type_Role;question\nRecall_Company;Who, then?\n"),
        ("q.csv", "Recall_Company;Who, then?\n"),
        ("q.csv", 'Question,note,Type_Role\n"Who, then?",new,Recall_Company\n'),
        ("q.tsv", "Recall_Company\tWho, then?\n"),
    ],
)
def test_a_question_set_rewords_only_what_it_names(write, caplog, name, text):
    schema = apply_questions(parse(PRODUCTS), write(text, name))
    assert questions(schema) == {"Company": "Who, then?", "Product": "What is recalled?"}
    assert schema.types["Recall"].roles[0].kind == "person"
    assert not caplog.text


def test_csv_names_may_hold_underscores_and_unused_lines_are_named(write, caplog):
    path = write("Adverse_event_Treatment.Time_elapsed,How soon?\nAdverse_event_Nobody,Who?\n", "q.csv")
    schema = apply_questions(load_schema("phee"), path)
    assert questions(schema, "Adverse_event")["Treatment.Time_elapsed"] == "How soon?"
    assert "'Adverse_event_Nobody' (line 2)" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.toml", '[events.Recall.roles]\nCompny = "Who?"', r":2: .*Did you mean 'Company'"),
        ("q.toml", '[events.Recal.roles]\nCompany = "Who?"', r":1: .*Did you mean 'Recall'"),
        ("q.toml", "", "no questions"),
        ("q.csv", "\nRecall_Company,Who, then?", ":2: .*in quotes"),
        ("q.csv", "Recall_Company,Who?\nRecall_Company,What?", ":2: .*Keep one"),
        ("q.csv", 'Recall_Company,"Who?\nRecall_Product,What?', ":1: .*Check the quotes"),
        ("q.csv", "Recall_Company," + "word " * 251, ":1: .*Shorten"),
        ("q.csv", "Type_Role,question\nRecall_Company,Who, then?", ":2: .*in quotes"),
        ("q.csv", "Flood_Place,Where?", "such as 'Recall_Company,Question"),
    ],
)
def test_a_bad_question_set_is_explained(write, name, text, message):
    with pytest.raises(EeqaError, match=message):
        apply_questions(parse(PRODUCTS), write(text, name))


def test_questions_that_the_strategy_would_not_ask_get_a_warning(write, caplog):
    eeqa.load(questions=write("Life.Die_Victim,Who?", "q.csv"), strategy="role")
    assert "does not ask the wording" in caplog.text


def test_check_command(cli, write):
    good = cli("schema", "check", write(PRODUCTS + 'Item = "What is recalled?"'))
    assert (good.returncode, good.stdout.split(": ")[1]) == (0, "1 event type, 3 roles.\n")
    assert "same question for 'Product' and 'Item'" in good.stderr
    bad = cli("schema", "check", write(PRODUCTS.replace("triggers", "trigers").replace("person", "firm")))
    assert bad.returncode == 1
    assert [line.split(".toml:")[1][0] for line in bad.stderr.splitlines()] == ["4", "6"]


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ((), "Who is recalling\\x1b the product?"),
        (("--strategy", "wh"), "Who is the company?"),
        (("--strategy", "role"), "company"),
    ],
)
def test_show_prints_the_questions_as_asked(cli, write, options, asked):
    shown = cli("schema", "show", write(PRODUCTS.replace("recalling", "recalling\\u001b")), *options)
    assert f"    Company  {asked}\n" in shown.stdout


def test_show_adds_the_trigger_for_a_model_that_asks_with_it(cli, tmp_path):
    network = {"in_trigger": True, "ensemble": True}
    Model(tmp_path, Manifest(parse(PRODUCTS), "single", network, strategies=["role", "wh"])).save_manifest()
    shown = cli("schema", "show", "--model", tmp_path).stdout
    assert "Company  company in <trigger>\n    Company  Who is the company in <trigger>?\n" in shown


def test_show_writes_a_narrowed_file(cli):
    shown = cli("schema", "show", "ace2005", "--types", "Life.Die", "--toml")
    assert parse(shown.stdout).types == {"Life.Die": load_schema("ace2005").types["Life.Die"]}
