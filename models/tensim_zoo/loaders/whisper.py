"""Whisper: the encoder on 30 seconds of audio, then the decoder on a whole transcript."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Whisper(HubLoader):
    architecture = "WhisperForConditionalGeneration"
    variants: ClassVar = {
        "whisper-tiny": Variant(
            "speech recognition",
            "openai/whisper-tiny",
            {
                "d_model": 384,
                "encoder_layers": 4,
                "decoder_layers": 4,
                "encoder_attention_heads": 6,
                "decoder_attention_heads": 6,
                "encoder_ffn_dim": 1536,
                "decoder_ffn_dim": 1536,
                "vocab_size": 51865,
            },
        ),
    }
