"""BERT, with the head that it was pretrained with."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Bert(HubLoader):
    architecture = "BertForMaskedLM"
    variants: ClassVar = {
        "bert-base": Variant(
            "masked language model",
            "google-bert/bert-base-uncased",
            {
                "num_hidden_layers": 12,
                "hidden_size": 768,
                "num_attention_heads": 12,
                "intermediate_size": 3072,
                "vocab_size": 30522,
            },
        ),
    }
