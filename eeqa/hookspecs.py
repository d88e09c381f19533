"""The hooks through which plugins, built-in ones included, offer components by name.

Hooks only find components. Each component's contract is a Protocol in eeqa.protocols.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path

    from eeqa.models.folder import Model
    from eeqa.protocols import Encoder, Format, Inferencer, QuestionStrategy, SpanDecoder

hookspec = pluggy.HookspecMarker("eeqa")
hookimpl = pluggy.HookimplMarker("eeqa")


class Hooks:
    @hookspec
    def eeqa_schemas(self) -> Mapping[str, Path]:
        """Schema files, for --schema and `extends`."""
        raise NotImplementedError

    @hookspec
    def eeqa_templates(self) -> Mapping[str, Path]:
        """Question sets that reword a schema's roles, for --questions."""
        raise NotImplementedError

    @hookspec
    def eeqa_question_strategies(self) -> Mapping[str, Callable[[], QuestionStrategy]]:
        """Ways to word a role's question, for --strategy."""
        raise NotImplementedError

    @hookspec
    def eeqa_encoders(self) -> Mapping[str, Callable[[Model, str], Encoder]]:
        """Ways to run a model, for --encoder. A factory gets the model and the device."""
        raise NotImplementedError

    @hookspec
    def eeqa_span_decoders(self) -> Mapping[str, Callable[[], SpanDecoder]]:
        """Ways to turn scores into spans, for --decoder."""
        raise NotImplementedError

    @hookspec
    def eeqa_inferencers(self) -> Mapping[str, Callable[[dict | None], Inferencer]]:
        """Document-level revisions, for --inferencer. A factory gets what `fit` saved, if anything."""
        raise NotImplementedError

    @hookspec
    def eeqa_formats(self) -> Mapping[str, Callable[[], Format]]:
        """Readers and writers, for --format."""
        raise NotImplementedError
