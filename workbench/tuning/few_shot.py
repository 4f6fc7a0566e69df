"""Searches the choice and the order of examples."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice, zip_longest

from workbench.core.i18n import tr, trn
from workbench.core.tokens import estimate_tokens
from workbench.evaluation.matrix import Place
from workbench.project.blocks import Example, ExamplesBlock, HistoryBlock, Selection
from workbench.project.schema import Project
from workbench.rendering.selection import chosen
from workbench.tuning.search import Search
from workbench.tuning.shots import gather_shots, question_of

_MOST_TOKENS = 4000
_TOKENS_AROUND_AN_EXAMPLE = 10
_MOST_TRIES = 200  # a prompt that was tried before costs no call, so the budget alone would not end the search
_MOVES = ("add", "shuffle", "add", "swap", "draw")  # "add" brings in examples that are like the failing inputs
_ADDED_AT_ONCE = 3
_CHOSEN_PER_INPUT = 8


class FewShot:
    def __init__(self, search: Search, seed: int, most: int, embeddings: Sequence[str]) -> None:
        """Choosing examples for each input is tried with each of `embeddings`."""
        self._search, self._most, self._embeddings = search, most, embeddings
        self._random = random.Random(seed)
        self._prompt = search.best.prompt
        blocks = (block for _, block in self._prompt.all_blocks() if isinstance(block, ExamplesBlock))
        self._block = next((block for block in blocks if block.enabled and not block.locked), None)
        self._own = [e for e in self._block.examples if e.input.strip() and e.output.strip()] if self._block else []
        self._leading = self._own if self._block and not self._block.select else []  # the best prompt's fixed examples
        self._room = _MOST_TOKENS
        self.pool: list[Example] = []
        self.obstacle = ""  # why nothing was tried

    async def run(self) -> None:
        """Ends with `BudgetSpentError`, unless nothing is left to try."""
        search = self._search
        self.pool = [*self._own, *(each for each in await gather_shots(search) if each not in self._own)]
        if not self.pool:
            self.obstacle = tr(
                "There were no examples to try: no training case is a plain text that has a right answer or was passed."
            )
            return
        call = await asyncio.to_thread(search.best.matrix.call, Place(search.validation[0], 0, 0))
        self._room = min(_MOST_TOKENS, (call.context_size or 2 * _MOST_TOKENS) // 2)
        if not any(self._fitting(self.pool)):
            self.obstacle = tr("The examples are too long: none fits into {n:,} tokens.", n=self._room)
            return
        first, *other_sizes = self._sizes()
        await self._try(self._drawn(first))
        await self._try(self._drawn(other_sizes[0]) if other_sizes else [])
        if await self._try_choosing():
            return
        sizes = cycle([*other_sizes[1:], first, *other_sizes[:1]])
        for move in islice(cycle(_MOVES), _MOST_TRIES):
            if search.is_perfect:
                return
            await self._try(await self._changed(move) if self._leading and move != "draw" else self._drawn(next(sizes)))

    def _groups(self) -> list[list[Example]]:
        """By label, if the answers are labels."""
        groups: defaultdict[str, list[Example]] = defaultdict(list)
        for example in self.pool:
            groups[example.output].append(example)
        return list(groups.values()) if 2 * len(groups) <= len(self.pool) else [self.pool]

    def _sizes(self) -> list[int]:
        labels = len(self._groups())
        sizes = [labels * each for each in (2, 4, 1, 3)] if labels > 1 else [4, 8, 2, 16]
        return list(dict.fromkeys(min(size, self._most, len(self.pool)) for size in sizes))

    def _drawn(self, size: int) -> list[Example]:
        """The labels take turns, in a new order each round, since a small model copies a pattern."""
        rounds = zip_longest(*(self._shuffled(group) for group in self._groups()))
        mixed = (self._shuffled([example for example in each if example]) for each in rounds)
        return list(islice(chain.from_iterable(mixed), size))

    def _shuffled(self, examples: Sequence[Example]) -> list[Example]:
        return self._random.sample(list(examples), len(examples))

    async def _changed(self, move: str) -> list[Example]:
        examples = list(self._leading)
        spare = [each for each in self.pool if each not in examples]
        if move == "shuffle" or not spare:
            return self._shuffled(examples)
        if move == "swap":
            for at in self._random.sample(range(len(examples)), max(1, len(examples) // 4)):
                alike = [each for each in spare if each.output == examples[at].output] or spare
                if alike:
                    spare.remove(new := self._random.choice(alike))
                    examples[at] = new
            return examples
        failures = self._search.failures()
        for case in self._random.sample(failures, min(len(failures), _ADDED_AT_ONCE, len(spare))):
            asked = await asyncio.to_thread(question_of, self._search.lab, self._prompt, case)
            examples.append(spare.pop(chosen(spare, asked, Selection(count=1), None)[0]))
        return examples

    async def _try(self, examples: Sequence[Example]) -> None:
        kept = list(self._fitting(examples[-self._most :]))
        if kept and not self._search.is_perfect:
            title = trn("{n} example", "{n} examples", len(kept))
            if await self._search.challenge(self._with(kept, None), title):
                self._leading = kept

    async def _try_choosing(self) -> bool:
        """Whether that is now the best. It is not tried with so few examples that all would be sent."""
        search, wins = self._search, False
        most = min(_CHOSEN_PER_INPUT, self._most)
        rules = [(each, most) for each in self._embeddings]
        while rules and len(self.pool) >= 2 * most and not search.is_perfect:
            embeddings, number = rules.pop(0)
            rule = Selection(count=number, tokens=self._room, embeddings=embeddings)
            title = tr("The {n} examples that are most like each input", n=number)
            if await search.challenge(self._with(self.pool, rule), title) and not wins:
                wins = True
                rules += [(embeddings, other) for other in (most // 2, most * 2) if 0 < other <= self._most]
        return wins

    def _fitting(self, examples: Sequence[Example]) -> Iterator[Example]:
        room = self._room
        for example in examples:
            size = estimate_tokens(example.input) + estimate_tokens(example.output) + _TOKENS_AROUND_AN_EXAMPLE
            if size <= room:
                room -= size
                yield example

    def _with(self, examples: Sequence[Example], rule: Selection | None) -> Project:
        prompt, old = self._prompt, self._block
        if old and (found := prompt.find(old.key)):
            layer, new = found[0], old.model_copy(update={"examples": tuple(examples), "select": rule})
            blocks = [new if each is old else each for each in prompt.blocks(layer)]
        else:
            layer, blocks = "instruction", list(prompt.blocks("instruction"))
            # The same id every time keeps an episode's place in the cache.
            name = next(name for n in count(1) if not prompt.find(name := f"examples-{n}"))
            at = next((at for at, each in enumerate(blocks) if isinstance(each, HistoryBlock)), len(blocks))
            blocks.insert(at, ExamplesBlock(id=name, examples=tuple(examples), select=rule))
        return prompt.model_copy(update={"layers": {**prompt.layers, layer: tuple(blocks)}})
