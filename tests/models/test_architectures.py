"""Architectures outside the zoo, small and with random weights: each must match PyTorch, and be timed as one graph."""

import pytest
import tensim
import torch
import torchvision.models as vision
import transformers
from tensim import huggingface
from tensim.huggingface_inputs import example_inputs
from tensim_zoo import values
from tensim_zoo.weights import random_model
from torchvision.models.segmentation.deeplabv3 import DeepLabHead

TEXT = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 200}
ENCODER = TEXT | {"intermediate_size": 96}
DECODER = ENCODER | {"num_key_value_heads": 1, "head_dim": 32, "pad_token_id": 0}
IMAGE = ENCODER | {"image_size": 32, "patch_size": 8, "num_labels": 50}
PAIR = {"d_model": 64, "vocab_size": 200} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 96))
}
WAVE = ENCODER | {"conv_dim": [32] * 3, "conv_kernel": [10, 3, 3], "conv_stride": [5, 4, 4]}
WAVE |= {"num_conv_pos_embeddings": 16, "num_conv_pos_embedding_groups": 2}
STAGES = {"image_size": 32, "num_labels": 50, "depths": [1, 1]}
RESNET = {"model_type": "resnet", "embedding_size": 16, "hidden_sizes": [32, 64], "depths": [1, 1], "image_size": 64}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 32}

FROM_TRANSFORMERS = {
    "AlbertForMaskedLM": ENCODER | {"embedding_size": 32, "num_hidden_layers": 2},
    "ASTForAudioClassification": ENCODER | {"max_length": 64, "num_mel_bins": 32, "num_labels": 50},
    "BartForConditionalGeneration": PAIR,
    "BloomForCausalLM": TEXT,
    "CLIPModel": {"text_config": ENCODER, "vision_config": IMAGE, "projection_dim": 32},
    "ConvNextV2ForImageClassification": STAGES | {"num_stages": 2, "hidden_sizes": [32, 64]},
    "DebertaV2ForMaskedLM": ENCODER | {"relative_attention": True, "pos_att_type": "p2c|c2p", "position_buckets": 8},
    "DetrForObjectDetection": PAIR | {"backbone_config": RESNET, "num_queries": 10, "init_std": 0.15, "num_labels": 20},
    "Dinov2Model": IMAGE,
    "DistilBertForQuestionAnswering": TEXT | {"hidden_dim": 96},
    "Gemma2ForCausalLM": DECODER | {"num_hidden_layers": 2, "sliding_window": 8},
    "GPTJForCausalLM": TEXT | {"rotary_dim": 16},
    "GPTNeoXForCausalLM": ENCODER,
    "GptOssForCausalLM": DECODER | {"num_local_experts": 4, "num_experts_per_tok": 2, "sliding_window": 8},
    "MambaForCausalLM": TEXT | {"state_size": 8},
    "Mamba2ForCausalLM": TEXT | {"state_size": 8, "num_heads": 4, "head_dim": 32, "n_groups": 1, "chunk_size": 8},
    "MistralForCausalLM": DECODER | {"sliding_window": 8},
    "MixtralForCausalLM": DECODER | {"num_local_experts": 4},
    "ModernBertForMaskedLM": ENCODER | {"num_hidden_layers": 2, "local_attention": 8, "pad_token_id": 0},
    "MPNetModel": ENCODER,
    "Qwen3MoeForCausalLM": DECODER | EXPERTS | {"num_experts": 4},
    "RobertaForTokenClassification": ENCODER | {"num_labels": 9},
    "SegformerForSemanticSegmentation": STAGES
    | {"num_encoder_blocks": 2, "hidden_sizes": [32, 64], "num_attention_heads": [1, 2], "decoder_hidden_size": 32},
    "SiglipModel": {"text_config": ENCODER, "vision_config": IMAGE},
    "Swinv2ForImageClassification": STAGES | {"depths": [2, 1], "embed_dim": 32, "num_heads": [1, 2], "window_size": 4},
    "VideoMAEForVideoClassification": IMAGE | {"num_frames": 4},
    "Wav2Vec2ForCTC": WAVE,
    "WavLMModel": WAVE,
    "XLNetLMHeadModel": {"d_model": 64, "n_layer": 1, "n_head": 2, "d_head": 32, "d_inner": 96, "vocab_size": 200},
    "YolosForObjectDetection": IMAGE | {"image_size": [32, 48], "num_detection_tokens": 10, "initializer_range": 0.1},
}


def deeplab():
    backbone = torch.nn.Sequential(torch.nn.Conv2d(3, 32, 3, 4), torch.nn.BatchNorm2d(32), torch.nn.ReLU())
    named = vision._utils.IntermediateLayerGetter(backbone, {"2": "out"})
    return vision.segmentation.DeepLabV3(named, DeepLabHead(32, 21, (2, 4, 6)))


def efficientnet_v2():
    blocks = [vision.efficientnet.FusedMBConvConfig(2, 3, 2, 16, 32, 1)]
    return vision.EfficientNet([*blocks, vision.efficientnet.MBConvConfig(2, 3, 1, 32, 32, 1)], 0.0)


def mobilenet_v3():
    blocks, _ = vision.mobilenetv3._mobilenet_v3_conf("mobilenet_v3_small")
    return vision.MobileNetV3(blocks[:5], 64)


def regnet():
    return vision.RegNet(vision.regnet.BlockParams([1, 1], [32, 64], [8, 8], [1.0, 1.0], [2, 2], se_ratio=0.25))


def video_resnet():
    parts = vision.video.resnet
    return parts.VideoResNet(parts.BasicBlock, [parts.Conv2Plus1D] * 4, [1] * 4, parts.R2Plus1dStem)


FROM_TORCHVISION = {
    "alexnet": (vision.alexnet, (3, 96, 96)),
    "convnext": (lambda: vision.ConvNeXt([vision.convnext.CNBlockConfig(32, None, 2)], layer_scale=0.5), (3, 32, 32)),
    "deeplab_v3": (deeplab, (3, 50, 50)),
    "densenet": (lambda: vision.DenseNet(8, (2, 2), 16), (3, 32, 32)),
    "efficientnet_v2": (efficientnet_v2, (3, 32, 32)),
    "maxvit": (lambda: vision.MaxVit((32, 32), 16, 4, [32], [1], 16, 0.0), (3, 32, 32)),
    "mobilenet_v3": (mobilenet_v3, (3, 64, 64)),
    "regnet": (regnet, (3, 32, 32)),
    "shufflenet_v2": (lambda: vision.ShuffleNetV2([2, 1, 1], [24, 48, 96, 192, 256]), (3, 64, 64)),
    "squeezenet": (vision.squeezenet1_1, (3, 64, 64)),
    "swin": (lambda: vision.SwinTransformer([4, 4], 32, [2, 1], [1, 2], [4, 4]), (3, 40, 40)),
    "video_resnet": (video_resnet, (3, 4, 32, 32)),
}


def assert_runs(build, inputs):
    model = random_model(build, lambda model, batch: inputs(model, batch, 2))
    found = values.compare(model, inputs(model, 2, 0), inputs(model, 2, 1), {})
    assert found.pcc >= 0.99
    assert found.tells_inputs_apart
    profile = tensim.last_profile()
    assert profile.total_ns > 0
    assert not [op for op in profile.host_ops if op.ttnn_op.startswith(("graph break", "Python"))]


@pytest.mark.parametrize("name", FROM_TRANSFORMERS)
def test_transformers(name):
    config = getattr(transformers, name).config_class(architectures=[name], **FROM_TRANSFORMERS[name])

    def inputs(model, batch, seed):
        has_tokens = model.model.main_input_name == "input_ids" or "text_config" in config.sub_configs
        seq = 20 if has_tokens else 2000 if hasattr(config, "conv_dim") else None
        return example_inputs(model.model, batch, seq, seed=seed)

    assert_runs(lambda: huggingface.Predicting(huggingface.build(config, torch.float32)), inputs)


@pytest.mark.parametrize(("experts", "tokens"), [(4, 20), (16, 2)], ids=["all experts", "chosen experts"])
def test_experts_as_transformers_runs_them(experts, tokens):
    config = transformers.MixtralConfig(**DECODER, num_local_experts=experts, initializer_range=0.1)
    assert_runs(
        lambda: huggingface.Predicting(transformers.MixtralForCausalLM(config)),
        lambda model, batch, seed: example_inputs(model.model, 1, tokens, seed=seed),
    )


@pytest.mark.parametrize("name", FROM_TORCHVISION)
def test_torchvision(name):
    build, shape = FROM_TORCHVISION[name]

    def inputs(model, batch, seed):
        random = torch.Generator().manual_seed(seed)
        # Each channel has a level of its own, which survives the average over a whole image.
        levels = torch.randn(batch, 3, *[1] * (len(shape) - 1), generator=random)
        return {"x": torch.randn(batch, *shape, generator=random) + levels}

    assert_runs(build, inputs)
