"""Whether a name or a code is that of the product that is wanted, and not of its accessory or its next model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from crawler.jobs.shop import vocabulary as words

MAX_NAME = 300
ADD_ON = 4
"""The fit of a name that adds a kind of goods, which may be the product's own kind or go with it."""
DOUBTFUL = 5
"""The fit of a name that ends in words which might name an accessory."""
_TOO_CHEAP = 3
_PIECE = re.compile(r"\d+(?:[.,]\d+)?|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]+|(?<=\w)\+(?!\w)")
_BREAK = re.compile(r"[,;:|()\[\]–—·•/+]|\s-")
_CODE = re.compile(r"(?<![\dA-Za-z])\d(?:[- ]?\d){6,12}[- ]?[\dXx](?![\dA-Za-z])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_ORDINAL = re.compile(rf"(?:(?:{'|'.join(_ORDINAL_ENDINGS)}) )?gen(?:eration)?\b(?! \d)")
_PADDED_MEASURE = re.compile(r"(?<=\d[.,]\d)0(?= ?(?:l|kg|m)\b)")
_SPELLINGS = {"+": "plus", "litre": "l", "liter": "l", "watt": "w", "gray": "grey", "zoll": "inch"}
_LONGEST_COMPOUND = 3
_LARGEST_PACK = 48


class Token(NamedTuple):
    text: str
    glued: bool
    """Written as one word with the token before it, like the 2 of `K2`."""
    clause: int

    @property
    def is_number(self) -> bool:
        return self.text[0].isdigit()


def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub("[™®©'’]", "", text)).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def tokens(name: str) -> list[Token]:
    text = re.sub(
        r'(?<=\d)["”″]',
        " inch",
        folded(name[:MAX_NAME]).replace("pour-over", "pourover").replace("pour over", "pourover"),
    )
    found, end, clause = list[Token](), -1, 0
    for piece in _PIECE.finditer(text := _PADDED_MEASURE.sub("", text)):
        clause += bool(found and _BREAK.search(text, end, piece.start()))
        word = piece[0].replace(",", ".")
        word = word.replace(".", "") if _THOUSANDS.fullmatch(word) else word
        word = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) else word
        found.append(Token(_SPELLINGS.get(word, word), piece.start() == end and piece[0].isascii(), clause))
        end = piece.end()
    return found


def gtin_of(written: str) -> str | None:
    """The 14 digits of a GTIN, EAN, UPC or ISBN whose check digit is right."""
    code = re.sub(r"^(?:ISBN(?:-1[03])?|EAN|GTIN|UPC):?|[-\s]", "", written.strip().upper())
    if re.fullmatch(r"[0-9]{9}[0-9X]", code):
        if sum((10 - place) * (10 if digit == "X" else int(digit)) for place, digit in enumerate(code)) % 11:
            return None
        return f"0978{code[:9]}{_check_digit('978' + code[:9])}"
    valid = re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", code) and _check_digit(code[:-1]) == int(code[-1])
    return code.zfill(14) if valid and int(code) else None


def gtins_in(text: str) -> list[str]:
    return [gtin for found in _CODE.finditer(text) if (gtin := gtin_of(found[0]))]


def squeezed(code: str) -> str:
    return re.sub(r"[\W_]", "", folded(code))


def says_used(name: str) -> bool:
    return bool({token.text for token in tokens(name)} & words.USED or re.search("(?i)open.box|pre-owned|b-ware", name))


def is_priced_like_a_part(fit: int, price: Decimal, usual: Decimal) -> bool:
    return fit >= ADD_ON and _TOO_CHEAP * price < usual


class Wanted:
    """A fit is 0 for a product known by its code, and 1 or more, lower being closer, for one known by its name."""

    def __init__(self, query: str, gtin: str | None = None, sku: str | None = None) -> None:
        self.gtin = gtin_of(gtin or query)
        self._named = not gtin_of(query)
        self._skus = {squeezed(code) for code in (sku, query) if code and (code == sku or re.search(r"\d", code))}
        everything = tokens(query) if self._named else []
        self._tokens = [each for each in everything if each.text not in words.FILLERS or each.glued] or everything
        self._texts = {token.text for token in everything}
        self._is_an_accessory = any(_is_accessory(everything, place) for place in range(len(everything)))
        codes = [word for word in query.split() if re.search(r"\d", word) and re.match(r"[^\W\d]", word)]
        self.model = max(codes, key=len, default="")
        self.coded = bool(self.gtin or sku or re.fullmatch(r"(?=.*\d)\S{5,}", query))
        """Whether the product may be known under a name that the user did not give."""

    def fit(self, name: str, brand: str = "", gtins: Sequence[str] = (), skus: Iterable[str] = ()) -> int | None:
        if self.gtin and gtins:
            return 0 if self.gtin in gtins else None
        # Each shop has its own SKUs, so one that differs proves nothing.
        if self._skus.intersection(map(squeezed, skus)):
            return 0
        return self._fit_of_name(tokens(name), {token.text for token in tokens(brand)}) if self._tokens else None

    def share(self, text: str) -> float:
        """How much of the query a text holds."""
        places = self._places(tokens(text))
        return sum(map(bool, places)) / len(places) if places else 0.0

    def maker_in(self, name: str, around: str) -> str:
        """The query's first word, if the name begins with a later one and leaves the first to the text around it."""
        maker, starts = self._tokens[:1], tokens(name)[:1]
        if maker and starts and starts[0].text in self._texts and not maker[0].is_number:
            return maker[0].text * any(token.text == maker[0].text for token in tokens(around))
        return ""

    def may_be_in(self, url: str) -> bool:
        """A quick test, for the many thousand addresses of a sitemap."""
        text = url.lower()
        held = sum(token.text in text or not token.text.isascii() for token in self._tokens)
        return 2 * held > len(self._tokens) or bool(self.gtin and self.gtin[-12:-1].lstrip("0") in text)

    def is_other(self, name: str) -> bool:
        """Whether the name is surely another product's, and not only short of some words."""
        named = tokens(name)
        places = self._places(named)
        taken = _taken(named, places)
        lacks_number = any(token.is_number and not each for token, each in zip(self._tokens, places, strict=True))
        has_another = any(token.is_number and place not in taken for place, token in enumerate(named))
        return bool(taken) and ((lacks_number and has_another) or self._names_another(named, taken))

    def _fit_of_name(self, name: list[Token], brand: set[str]) -> int | None:
        places = self._places(name)
        taken = _taken(name, places)
        extra = [token.text for place, token in enumerate(name) if place not in taken and token.text not in brand]
        unknown = [word for word in extra if not _describes(word)]
        missing = [token for token, each in zip(self._tokens, places, strict=True) if not (each or token.text in brand)]
        if not taken or self._names_another(name, taken):
            return None
        # A model's code names a product without its kind, and a long one without its maker too.
        telling = len(squeezed(self.model)) >= 6
        for token in missing:
            spare_kind = token.text in words.GOODS and self.model and (telling or not unknown)
            spare_maker = token is self._tokens[0] and telling and 0 in taken and not brand
            if not (spare_kind or (spare_maker and token.text not in squeezed(self.model))):
                return None
        # The last noun says what a thing is, and no list holds every accessory.
        beyond = [token.text for token in name[max(taken) + 1 :] if token.clause <= name[max(taken)].clause + 1]
        nouns = [word for word in takewhile(lambda word: word not in words.WITH | words.FOR, beyond) if word in unknown]
        is_known = any(word in words.GOODS for word in nouns) or not nouns
        # In `Kart Racer - Nintendo Switch` the query only says what the thing is for.
        ahead = {token.text for token in name if token.clause < name[min(taken)].clause}.intersection(unknown)
        is_known &= len(ahead) < 2 or bool(ahead & words.GOODS)
        # `Pi Compute Module 5` is the fifth of something else.
        is_known &= not any(
            name[place].is_number and not _has_unit(name, place) and name[place - 1].text in unknown
            for place in taken - {min(taken)}
            if name[place].clause == name[place - 1].clause
        )
        if not is_known:
            return DOUBTFUL
        return ADD_ON if words.ADD_ONS.intersection(nouns) else 1 + bool(missing) + bool(set(unknown) - words.GOODS)

    def _places(self, name: list[Token]) -> list[range]:
        """Where each of the query's tokens stands in the name. `air pods` and `AirPods` are the same."""
        spans: dict[str, list[range]] = {}
        for length in range(1, _LONGEST_COMPOUND + 1):
            for start in range(len(name) - length + 1):
                if length == 1 or not any(token.is_number for token in name[start : start + length]):
                    joined = "".join(token.text for token in name[start : start + length])
                    spans.setdefault(joined, []).append(range(start, start + length))
        places: list[range] = []
        while (at := len(places)) < len(self._tokens):
            for length in range(1, _LONGEST_COMPOUND + 1):
                run = self._tokens[at : at + length]
                found = spans.get("".join(token.text for token in run), [])
                after = places[-1].stop if places else 0
                if run[0].glued and places and places[-1]:
                    found = [span for span in found if span.start == after]
                elif run[0].is_number and length == 1:
                    found = [span for span in found if not self._measures_something_else(name, span.start)]
                    # In `M.2 SSD 2TB`, the query's 2TB is not the first 2.
                    unit = [token.text for token in self._tokens[at + 1 : at + 2]]
                    found = [s for s in found if [t.text for t in name[s.stop : s.stop + 1]] == unit] or found
                if found and (length == 1 or not any(token.is_number for token in run)):
                    places += [min(found, key=lambda span: abs(span.start - after))] * len(run)
                    break
            else:
                places.append(range(0))
        return places

    def _measures_something_else(self, name: list[Token], place: int) -> bool:
        is_glued_to_unit = _has_unit(name, place) and name[place + 1].glued
        return is_glued_to_unit and name[place + 1].text not in (*self._texts, *_ORDINAL_ENDINGS)

    def _names_another(self, name: list[Token], taken: set[int]) -> bool:
        first, last = min(taken), max(taken)
        included = False
        for place, token in enumerate(name):
            word = token.text
            if place in taken or word in self._texts:
                continue
            if word in words.FOR and place < last and (place < first or word != "to") and not self._is_an_accessory:
                return True
            # What follows `with` comes with the product, and what follows `for` is its purpose.
            included |= place > last and word in words.WITH | words.FOR and not _has_unit(name, place - 1)
            if word == "bundle" or (word in words.WITH and place < first):
                return True
            # Long names go on to list features, such as `weeks of battery life`.
            clause = [each for each in name if each.clause == token.clause]
            further = token.clause - name[last].clause
            is_feature = further > 0 and word not in ("replacement", "spare") and len(clause) + further > 4
            if not included and ((_is_accessory(name, place) and not is_feature) or _is_pack(name, place)):
                return True
            beside = place - 1 in taken and (place < last or token.clause == name[place - 1].clause)
            if not included and _is_model(name, place, beside, near=token.clause <= name[last].clause):
                return True
            if place + 1 in taken and name[place + 1].glued:
                return True
        rest = [token.text for token in name[last + 1 :] if token.clause == name[last].clause]
        is_compound = name[last].text in words.GOODS and 0 < len(rest) < 3 and not any(map(str.isdigit, rest))
        return is_compound and not (_describes(rest[-1]) or rest[0] in words.WITH | words.FOR | words.FILLERS)


def _taken(name: list[Token], places: list[range]) -> set[int]:
    """The query's 2 also accounts for the rest of `2nd generation`."""
    taken = {place for each in places for place in each}
    for place in sorted(taken):
        following = " ".join(token.text for token in name[place + 1 : place + 3])
        if name[place].is_number and (ordinal := _ORDINAL.match(following)):
            taken.update(range(place + 1, place + 1 + len(ordinal[0].split())))
    return taken


def _describes(word: str) -> bool:
    return word[0].isdigit() or any(word in each for each in (words.QUALITIES, words.UNITS, words.FILLERS, words.USED))


def _has_unit(name: list[Token], place: int) -> bool:
    following = name[place + 1 : place + 2]
    return name[place].is_number and any(t.text in words.UNITS and t.clause == name[place].clause for t in following)


def _is_accessory(name: list[Token], place: int) -> bool:
    word, before = name[place].text, [token.text for token in name[max(place - 2, 0) : place]]
    if any(f"{each} {word}" in words.NO_ACCESSORIES for each in before):
        return False
    if word == "card" and "gift" in before:
        return True
    parts = word.endswith(words.ACCESSORY_PARTS) or word.startswith(words.ACCESSORY_PARTS_FIRST)
    # In `Encore Burr Coffee Grinder` the last noun says what the thing is.
    clause = [token.text for token in name[place + 1 :] if token.clause == name[place].clause]
    qualifies = (
        place > 0
        and word in words.MODIFIERS
        and bool(words.GOODS.intersection(clause[:3]))
        and not words.FOR.intersection(clause[:3])
    )
    if word == "bit":
        return not (place and name[place - 1].is_number)
    return (parts or word in words.ACCESSORIES) and not qualifies


def _is_pack(name: list[Token], place: int) -> bool:
    near = [token.text for token in name[max(place - 1, 0) : place + 3] if token.clause == name[place].clause]
    counts = [text for text in near if text.isdecimal() and 1 < int(text) <= _LARGEST_PACK]
    word = name[place].text
    return word in ("twin", "multipack") or (bool(counts) and (word in words.PACKS or (word == "x" and place == 1)))


def _is_model(name: list[Token], place: int, beside: bool, near: bool) -> bool:
    token = name[place]
    word, neighbours = token.text, name[max(place - 1, 0) : place + 2]
    if place and _has_unit(name, place - 1):
        return False
    if word in words.GENERATIONS:
        following = [each.text for each in neighbours[-1:] if each is not token]
        return word.startswith(("gen", "mk")) or any(each[0].isdigit() or each in words.MODELS for each in following)
    if word in words.MODELS:
        alone = all(each is token or each.clause != token.clause for each in neighbours)
        return beside or alone or (near and word not in ("air", "ultra", "micro", "super", "slim", "oled"))
    if not beside:
        return False
    if token.is_number:
        return token.glued or not (_has_unit(name, place) or re.fullmatch(r"(?:19|20)\d\d|\d{5,}", word))
    if [each.text for each in name[place + 1 : place + 2]] == ["edition"] and not _describes(word):
        return word not in ("first", "second", "third", "fourth", "fifth", "revised")
    starts_code = place + 1 < len(name) and name[place + 1].glued
    is_letter = len(word) == 1 and word.isascii() and word not in words.FILLERS | words.WITH and not starts_code
    return token.glued or is_letter or word in words.NEARBY_MODELS


def _check_digit(digits: str) -> int:
    return -sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits))) % 10
