"""Rewrites text blocks from the reasons of failures. GEPA picks what to rewrite; all calls go through the search."""

import asyncio
import threading
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from gepa.strategies.instruction_proposal import InstructionProposalSignature

from workbench.calls.budget import highest_cost
from workbench.calls.cache_keys import call_key
from workbench.calls.health import Health
from workbench.calls.plain import plain_brief
from workbench.calls.prepare import Call
from workbench.calls.prices import Pricer
from workbench.core.errors import InputError
from workbench.core.i18n import in_english, tr
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.wording import reason_of
from workbench.project.blocks import TextBlock
from workbench.project.schema import Project, split_model
from workbench.tuning import drafting
from workbench.tuning.lab import Lab, Trial
from workbench.tuning.search import Search
from workbench.tuning.shots import question_of

T = TypeVar("T")
Texts = dict[str, str]  # by the block's number among the rewritable ones; a key may differ from run to run

_LESSON = 4  # the training cases that one rewrite learns from
_MOST_ROUNDS = 100
_LONGEST_SHOWN = 3000
_NOT_SCORED = "The call or a check ended in an error."
_TEMPLATE = (
    "This is one part of a prompt:\n```\n<curr_param>\n```\n\n"
    "Here are some inputs, what a model answered to the whole prompt, and how its answers were judged:\n"
    "```\n<side_info>\n```\n\n"
    "Rewrite that part so that the model gets inputs like these right. Work out the rule behind each failure, and "
    "state the rule, not the single case. Keep what already works. {rules}\n\n"
    "Answer with the new text alone, inside one ``` block."
)


class _Unwinding(BaseException):
    """GEPA would log an ordinary exception and go on."""


def asking(lab: Lab, model: str, text: str) -> Call:
    """Blocks."""
    brief = plain_brief(model, lab.project, {"max_tokens": drafting.MOST_TOKENS}, purpose=text)
    return lab.bench.prepare(brief.compose(lab.bench.templates), lab.bench.connections.get(split_model(model)[0]))


def pricer_of(lab: Lab, call: Call) -> Pricer:
    """Blocks."""
    return lab.bench.prices.pricer(call.connection, split_model(call.model)[1])


class Reflection:
    """It is GEPA's adapter, logger and stopper. Those methods run on GEPA's thread."""

    def __init__(self, search: Search, blocks: Sequence[TextBlock], model: str, seed: int) -> None:
        self._search, self._lab, self._model, self._seed = search, search.lab, model, seed
        self._blocks = {str(number): block for number, block in enumerate(blocks)}
        self._prompt, self._health = search.best.prompt, Health()
        self._loop = asyncio.get_running_loop()
        self._lock, self._is_stopped = threading.Lock(), False
        self._waiting: Future[Any] | None = None
        self._rounds = 0
        self.refused: list[str] = []  # why each unusable rewrite was

    async def run(self) -> None:
        """Ends with `BudgetSpentError`, unless nothing is left to try."""
        thread = asyncio.ensure_future(asyncio.to_thread(self._optimise))
        try:
            failure = await asyncio.shield(thread)
        finally:
            with self._lock:
                self._is_stopped = True
                if self._waiting:
                    self._waiting.cancel()
            await asyncio.wait([thread])
        if failure:
            raise failure

    def _optimise(self) -> BaseException | None:
        texts = {name: block.text_for(self._prompt.locale) for name, block in self._blocks.items()}
        try:
            optimize(
                texts,
                list(self._search.training),
                list(self._search.validation),
                adapter=self,  # type: ignore[arg-type]
                reflection_minibatch_size=min(_LESSON, len(self._search.training)),
                stop_callbacks=self._is_over,  # type: ignore[arg-type]
                logger=self,
                seed=self._seed,
                track_best_outputs=False,
            )
        except _Unwinding as unwinding:
            return unwinding.__cause__
        return None

    def log(self, message: str) -> None:
        """Dropped, as it quotes the prompts."""

    def _is_over(self, _state: object) -> bool:
        self._rounds += 1
        return self._rounds > _MOST_ROUNDS or self._search.is_perfect

    def evaluate(self, batch: list[int], candidate: Texts, capture_traces: bool = False) -> EvaluationBatch[Any, Any]:
        trial = self._on_loop(self._tried(batch, candidate))
        scores = [(trial and trial.rate(case)) or 0 for case in batch]
        records = self._on_loop(self._records(trial, batch)) if trial and capture_traces else []
        return EvaluationBatch([None] * len(batch), scores, records if capture_traces else None)

    def make_reflective_dataset(
        self, candidate: Texts, eval_batch: EvaluationBatch[Any, Any], components_to_update: list[str]
    ) -> dict[str, Any]:
        return dict.fromkeys(components_to_update, eval_batch.trajectories)

    def propose_new_texts(
        self, candidate: Texts, reflective_dataset: Mapping[str, Any], components_to_update: list[str]
    ) -> Texts:
        found = {
            name: self._on_loop(self._rewritten(name, candidate[name], reflective_dataset[name]))
            for name in components_to_update
        }
        return {name: text for name, text in found.items() if text}

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        with self._lock:
            if self._is_stopped:
                work.close()
                raise _Unwinding
            self._waiting = waiting = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return waiting.result()
        except CancelledError:
            raise _Unwinding from None
        except Exception as error:
            raise _Unwinding from error

    def _with(self, texts: Texts) -> Project:
        locale = self._prompt.locale
        changed = {
            block.key: block.with_text(texts[name], locale).model_copy(update={"id": block.id})
            for name, block in self._blocks.items()
            if texts[name] != block.text_for(locale)
        }
        layers = {layer: tuple(changed.get(b.key, b) for b in blocks) for layer, blocks in self._prompt.layers.items()}
        return self._prompt.model_copy(update={"layers": layers})

    async def _tried(self, cases: list[int], texts: Texts) -> Trial | None:
        """None if the prompt cannot be sent for some case."""
        search = self._search
        trial = await search.trial(self._with(texts))
        try:
            await search.ask(trial, cases)
        except InputError:
            return None
        if set(cases) == set(search.validation):
            await search.challenge(trial.prompt, tr("A rewrite"))
        return trial

    async def _records(self, trial: Trial, cases: list[int]) -> list[dict[str, str]]:
        """The trial's own reasons are in the user's language, so its cached answers are checked again in English."""
        english = Evaluation(self._lab.bench, trial.matrix)
        with in_english():
            await english.survey(cases)
            cells = (english.results.cells(case, 0)[0] for case in cases)
            reasons = [reason_of(cell) if cell else _NOT_SCORED for cell in cells]
        answers = await asyncio.to_thread(self._lab.bench.cache.get, list(map(trial.key, cases)))
        return [
            {
                "Input": (await asyncio.to_thread(question_of, self._lab, trial.prompt, case))[:_LONGEST_SHOWN],
                "Answer": answer.text[:_LONGEST_SHOWN] if (answer := answers.get(trial.key(case))) else "",
                "Verdict": "Right." if trial.rate(case) else f"Wrong. {reason}",
            }
            for case, reason in zip(cases, reasons, strict=True)
        ]

    async def _rewritten(self, name: str, old: str, records: Sequence[Mapping[str, str]]) -> str | None:
        lab, block = self._lab, self._blocks[name]
        template = _TEMPLATE.format(rules=drafting.rules_for(block, old))
        lesson = {"current_instruction_doc": old, "dataset_with_feedback": records, "prompt_template": template}
        call = await asyncio.to_thread(
            asking, lab, self._model, str(InstructionProposalSignature.prompt_renderer(lesson))
        )
        if lab.limits.dollars is not None:
            self._search.purse.admit(dollars=highest_cost(call, await asyncio.to_thread(pricer_of, lab, call)))
        self._search.spend(1)
        answer = await lab.caller.shared_answer(call, call_key(call), self._health)
        self._search.purse.pay(answer.cost)
        if self._health.fault:
            raise self._health.fault
        try:
            new = drafting.text_in(answer)
        except InputError as error:
            self.refused.append(error.message)
            return None
        values = await asyncio.to_thread(lab.start.matrix.values, self._search.training[0])
        if fault := await asyncio.to_thread(
            drafting.fault_of, block, old, new, lab.bench.templates, values, lab.job.folder
        ):
            self.refused.append(fault)
        return None if fault or new == old else new
