"""LoRA fine-tuning of a chat model or vision-language model. It needs the `finetune` extra."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from transformers import BitsAndBytesConfig, Trainer, TrainingArguments, set_seed

from eventa_search.errors import InputError, ModelError
from eventa_search.imaging.decode import open_photo
from eventa_search.models.chat.format import ChatFormat
from eventa_search.models.chat.protocol import Question
from eventa_search.models.hub.loading import loading, quietly
from eventa_search.models.runtime.device import Runtime

# transformers leaves tokens with this label out of the loss.
_IGNORED = -100


@dataclass(frozen=True)
class Example:
    """The question's `photo` is read from its file at each use, since thousands would not fit."""

    question: Question
    answer: str
    photo: Path | None = None


@dataclass(frozen=True)
class Schedule:
    """`batch` examples are read one by one for each step, so memory does not grow with it."""

    rank: int = 16
    epochs: int = 1
    batch: int = 8
    learning_rate: float = 2e-4
    seed: int = 0


class Tuner:
    """With `four_bit`, the frozen weights are held in NF4 while training, which is QLoRA."""

    def __init__(
        self, name: str, revision: str | None, runtime: Runtime, *, four_bit: bool = False
    ) -> None:
        if four_bit and runtime.device.type != "cuda":
            raise InputError("4-bit training needs a CUDA GPU. Leave out --four-bit.")
        for package in ("peft", "bitsandbytes") if four_bit else ("peft",):
            if find_spec(package) is None:
                raise ModelError(
                    f"fine-tuning needs {package}: pip install 'eventa-search[finetune]'"
                )
        self._name, self._runtime, self._four_bit = name, runtime, four_bit
        with loading(name, revision) as source:
            self._format = ChatFormat(source)
        self.sees = self._format.sees

    def tune(self, examples: Sequence[Example], schedule: Schedule, out: Path) -> list[float]:
        """Save a whole model in `out`, which then loads without peft. Returns each step's loss."""
        from peft import PeftModel

        with tempfile.TemporaryDirectory() as adapter:
            losses = self._train(examples, schedule, adapter)
            # Merging into quantised weights would round the update away, so they are read again.
            with quietly(self._name):
                base = self._format.load_model(dtype=self._runtime.precision)
            PeftModel.from_pretrained(base, adapter).merge_and_unload().save_pretrained(out)
        self._format.processor.save_pretrained(out)
        return losses

    def labelled(self, example: Example) -> dict[str, Any]:
        """The model's inputs, with only the answer's tokens counted in the loss."""
        photo = open_photo(example.photo) if example.photo else None
        question = replace(example.question, photo=photo)
        inputs = dict(self._format.tokens(question, example.answer))
        prompt_length = self._format.tokens(question)["input_ids"].shape[1]
        labels = inputs["input_ids"].clone()
        labels[:, :prompt_length] = _IGNORED
        return inputs | {"labels": labels}

    def _train(self, examples: Sequence[Example], schedule: Schedule, folder: str) -> list[float]:
        set_seed(schedule.seed)
        model, runtime = self._adapted(schedule.rank), self._runtime
        arguments = TrainingArguments(
            folder,
            num_train_epochs=schedule.epochs,
            learning_rate=schedule.learning_rate,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=schedule.batch,
            use_cpu=runtime.device.type == "cpu",
            bf16=runtime.precision == torch.bfloat16,
            fp16=runtime.precision == torch.float16,
            seed=schedule.seed,
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_strategy="no",
            report_to="none",
            remove_unused_columns=False,
        )
        trainer = Trainer(
            model,
            arguments,
            data_collator=lambda batch: self.labelled(*batch),
            train_dataset=examples,
        )
        trainer.train()
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        if not torch.tensor(losses).isfinite().all():
            raise ModelError("the loss became NaN, so nothing was saved. Lower --learning-rate.")
        model.save_pretrained(folder)
        return losses

    def _adapted(self, rank: int) -> Any:
        from peft import LoraConfig, get_peft_model, prepare_model_for_kbit_training

        options = {"dtype": self._runtime.precision, "device_map": {"": self._runtime.device}}
        if self._four_bit:
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_use_double_quant=True,
                bnb_4bit_compute_dtype=self._runtime.precision,
            )
        with quietly(self._name):
            model = self._format.load_model(**options)
        lora = LoraConfig(
            task_type="CAUSAL_LM",
            r=rank,
            lora_alpha=2 * rank,
            target_modules="all-linear",
            exclude_modules=r".*(vision|visual).*" if self.sees else None,
        )
        return get_peft_model(
            prepare_model_for_kbit_training(model) if self._four_bit else model, lora
        )
