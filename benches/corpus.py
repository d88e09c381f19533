"""Raw text in the shapes that the benchmarks need."""

import json
import runpy
from itertools import cycle, islice
from pathlib import Path

from eeqa.text.sentences import split_sentences

ROOT = Path(__file__).parents[1]
NEWS = ROOT.parent / "shared" / "data" / "news" / "train.jsonl"
LINES_PER_ARTICLE = 15


class Corpus:
    def __init__(self, size, folder):
        self.size, self.folder = size, folder
        self.name, articles = (
            ("news/train.jsonl", _news()) if NEWS.is_file() else ("recipes/written", _written())
        )
        self.articles = list(islice(cycle(articles), self.scaled(len(articles))))
        self.sentences = [text[start:end] for text in self.articles for start, end in split_sentences(text)]
        self.words = count_words(self.articles)
        self.sentence, self.article = _median(self.sentences), _median(self.articles)

    def scaled(self, count):
        return max(round(count * self.size), 2)

    def short_documents(self, count, sentences=1):
        supply = cycle(self.sentences)
        return [" ".join(islice(supply, sentences)) for _ in range(count)]

    def first_articles(self, words):
        articles, wanted = [], self.scaled(words)
        for article in cycle(self.articles):
            articles.append(article)
            if (wanted := wanted - count_words([article])) <= 0:
                return articles

    def save(self, name, texts):
        path = self.folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        return path


def count_words(texts):
    return sum(len(text.split()) for text in texts)


def _median(texts):
    return sorted(texts, key=len)[len(texts) // 2]


def _news():
    with NEWS.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def _written():
    parse = runpy.run_path(str(ROOT / "recipes" / "markup.py"))["parse_example"]
    texts = [
        parse(line[2:].strip())["text"]
        for path in sorted((ROOT / "recipes" / "written").glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.startswith("- ")
    ]
    return ["\n\n".join(texts[n : n + LINES_PER_ARTICLE]) for n in range(0, len(texts), LINES_PER_ARTICLE)]
