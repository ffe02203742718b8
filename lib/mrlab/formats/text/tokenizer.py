"""What a term is. One tokenizer serves every text job."""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import polars as pl
import regex

from mrlab.formats.labels import from_bytes, to_bytes
from mrlab.formats.vocabulary import Vocabulary, padded
from mrlab.kernels import words
from mrlab.kernels.compile import Array
from mrlab.options import TextOptions

# Soft hyphens, joiners and variation selectors.
INVISIBLE = "[\u00ad\u034f\u180b-\u180d\u180f\u200c\u200d\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
PUNCTUATION = r"[\p{P}$+<=>^`|~]"
IS_ASCII_PUNCTUATION = np.isin(np.arange(256), list(string.punctuation.encode()))
HAN = r"[\p{Han}&&[\p{L}\p{N}]]"
LETTERS = r"[\p{L}\p{N}\p{M}]"
# Not the marks that make another letter: Indic vowel signs and viramas, Japanese voicing marks.
ACCENTS = "[[\\p{Inherited}\\p{Hebrew}\\p{Arabic}\\p{Cyrillic}]&&\\p{Mn}--[\u3099\u309a]]"
CHARACTERS = 0x110000


class Alphabet:
    """Which characters words are made of. Their classes are worked out a page at a time, as text needs them."""

    def __init__(self, punctuation: str) -> None:
        self._deletes = punctuation == "delete"
        self.dropped = f"[{INVISIBLE}{PUNCTUATION * self._deletes}]"
        self._classes = np.full(CHARACTERS, words.UNKNOWN, np.uint8)

    def find_spellings(self, data: Array, starts: Array, ends: Array) -> tuple[Array, ...]:
        """Bytes, the start and end of each spelling in them, and where each document starts among the spellings.

        A spelling is a word as written, with the marks before it and the dropped characters in it.
        """
        if self._deletes:
            data, starts, ends = words.without_bytes(data, starts, ends, IS_ASCII_PUNCTUATION)
        while True:
            unknown = np.zeros(CHARACTERS >> words.PAGE_BITS, np.bool_)
            folded, firsts, lasts = words.find_spellings(data, starts, ends, self._classes, unknown)
            if not unknown.any():
                return folded, firsts, lasts, np.append(firsts.searchsorted(starts), len(firsts)).astype(np.int32)
            points = np.flatnonzero(unknown.repeat(1 << words.PAGE_BITS))
            characters = pl.Series(list(map(chr, points.tolist())))
            matches = [characters.str.contains(pattern).to_numpy() for pattern in (HAN, f"[{LETTERS}{self.dropped}]")]
            self._classes[points] = np.select(matches, [words.ALONE, words.PART], words.BREAK)

    def to_words(self, spellings: str) -> str:
        """From a spelling on each line. A word cannot start with a mark, so a line may end up empty."""
        return regex.sub(rf"(?<![^\n])[\p{{M}}{self.dropped}]+|{self.dropped}+", "", spellings, flags=regex.V1)


_alphabet = cache(Alphabet)


def normalize(text: str, strip_accents: bool) -> str:
    """NFKC comes first too, because some characters have a lower case only once they are in that form."""
    text = unicodedata.normalize("NFKC", text).lower()
    if strip_accents:
        text = regex.sub(ACCENTS, "", unicodedata.normalize("NFKD", text), flags=regex.V1)
    return unicodedata.normalize("NFKC", text)


def memory_per_byte(options: TextOptions) -> int:
    """About what it takes to tokenize a text, per byte of it. Runs of words or characters are mostly new terms."""
    least, most = options.ngrams
    if options.analyzer == "char":
        return 30 + sum(12 + 18 * max(size - 4, 0) for size in range(least, most + 1))
    return sum(12 + 6 * size if size > 1 else 5 for size in range(least, most + 1))


class Tokenizer:
    """Turns documents into codes of `vocabulary`, which may hold other strings than terms too.

    A kernel splits the bytes and folds ASCII. Unicode's slower rules then apply to each distinct spelling, once.
    """

    def __init__(self, options: TextOptions) -> None:
        self.options, self._stop_words = options, frozenset(options.stop_words or ())
        self._tail, self._tail_bounds = np.empty(0, np.uint8), np.zeros(1, np.int32)  # the last units so far
        self._alphabet = _alphabet(options.punctuation)
        self._start_vocabulary()

    def forget(self) -> pl.Series:
        """Give the vocabulary's strings and start a new one. Its tables go first, to make room for them."""
        text = self.vocabulary.text
        self._start_vocabulary()
        return from_bytes(text)

    def _start_vocabulary(self) -> None:
        self._words = Vocabulary()
        self._meanings = np.empty(0, np.int32)  # for each spelling, its word's code, or -1 if that is left out
        self.vocabulary = self._words if self.options.has_single_words else Vocabulary()

    def terms(self, data: Array, starts: Array, ends: Array, continues: bool = False) -> tuple[Array, Array]:
        """The terms of all documents, and where each document starts among them.

        If the first document `continues` the last one of the call before, terms may span the two parts.
        """
        if self.options.analyzer == "char":
            data, bounds, documents = self._characters(data, starts, ends, continues and len(self._tail) > 0)
        else:
            data, starts, ends, documents = self._alphabet.find_spellings(data, starts, ends)
            codes = self._words.code_spans(data, starts, ends)
            self._learn_spellings()
            codes = words.translate(codes, documents, self._meanings)
            if self.options.has_single_words:
                return codes, documents
            data, bounds = self._words.joined(codes)
        carried = (len(self._tail_bounds) - 1) * continues
        if carried:
            data, bounds = np.append(self._tail, data), np.append(self._tail_bounds[:-1], bounds + len(self._tail))
            documents[1:] += carried
        tail = bounds[max(documents[-2:][0], len(bounds) - 1 - self.options.ngrams[1]) :]
        self._tail, self._tail_bounds = data[tail[0] : tail[-1]].copy(), tail - tail[0]
        gap = int(self.options.analyzer == "word")
        starts, ends, documents = words.shingles(bounds, documents, *self.options.ngrams, gap, carried)
        return self.vocabulary.code_spans(data, starts, ends), documents

    def _learn_spellings(self) -> None:
        options, known = self.options, len(self._meanings)
        meanings = np.arange(known, len(self._words), dtype=np.int32)
        if len(codes := self._words.beyond_ascii(known)):
            spellings = self._alphabet.to_words(self._words.lines(codes))
            found = normalize(spellings, options.strip_accents).split("\n")
            meanings[codes - known] = np.where(list(map(bool, found)), self._words.code_strings(found), -1)
        if len(meanings) and (self._stop_words or options.min_length > 1):
            found = self._words.lines(np.maximum(meanings, 0)).split("\n")
            meanings[[len(word) < options.min_length or word in self._stop_words for word in found]] = -1
        self._meanings = np.concatenate([self._meanings, meanings])

    def _characters(self, data: Array, starts: Array, ends: Array, follows_text: bool) -> tuple[Array, Array, Array]:
        """Normalized text with single spaces, where each character starts, and each document among the characters."""
        texts = pl.Series(
            [str(data[start:end].data, "utf-8") for start, end in zip(starts, ends, strict=True)], dtype=pl.String
        )
        joined = "\n".join(texts.str.replace_all(self._alphabet.dropped, "").str.replace_all(r"\s", " "))
        texts = pl.Series(normalize(joined, self.options.strip_accents).split("\n")[: len(texts)], dtype=pl.String)
        texts = texts.str.replace_all(" {2,}", " ").str.strip_chars()
        if follows_text and texts[0]:  # the line end between the two parts
            texts = texts.scatter(0, f" {texts[0]}")
        data, _ = to_bytes(texts)
        bounds = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
        documents = np.append(0, texts.str.len_chars().cum_sum())
        return padded(data), bounds.astype(np.int32), documents.astype(np.int32)


def words_of(phrases: Iterable[str], options: TextOptions) -> tuple[str, ...]:
    """The distinct words in some phrases, spelled as the tokenizer spells them under these options."""
    tokenizer = Tokenizer(TextOptions(punctuation=options.punctuation, strip_accents=options.strip_accents))
    text = " ".join(phrases).encode(errors="replace")
    codes, _ = tokenizer.terms(padded(text), np.zeros(1, np.int32), np.array([len(text)], np.int32))
    return tuple(tokenizer.vocabulary.names().gather(np.unique(codes)))
