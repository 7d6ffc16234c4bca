"""Does check_model pass published designs, as their libraries start them, and trained models?

The arguments, if any, choose designs by a part of their name. docs/benchmarks.md has the method.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import diffusers
import peft
import timm
import torch
import torch_geometric
import torchvision
import transformers
from sklearn.datasets import load_sample_images
from torch import Tensor, nn

from initlab import mend_model

Design = tuple[nn.Module, Any]  # a model and a batch
BATCH = 4

TORCHVISION = """alexnet vgg11 vgg16 vgg11_bn squeezenet1_1 resnet18 resnet50 resnext50_32x4d
densenet121 googlenet mobilenet_v2 mobilenet_v3_small mnasnet0_5 shufflenet_v2_x0_5
efficientnet_b0 efficientnet_v2_s regnet_y_400mf convnext_tiny swin_v2_t""".split()
TIMM = """cait_xxs24_224 deit_tiny_patch16_224 deit3_small_patch16_224 vit_tiny_patch16_224
xcit_nano_12_p16_224 swin_tiny_patch4_window7_224 pit_ti_224 convit_tiny coat_lite_tiny
levit_128s mobilevit_xxs edgenext_xx_small efficientformerv2_s0 poolformer_s12 pvt_v2_b0
mixer_s32_224 resmlp_12_224 gmlp_ti16_224 convnextv2_atto seresnet18 ecaresnet26t resnest14d
res2net50_26w_4s resnetv2_50 nf_resnet26 nfnet_l0 repvgg_a0 ghostnet_050 dla34 hrnet_w18_small
rexnet_100 tinynet_e lcnet_035 mobileone_s0 fastvit_t8 eva02_tiny_patch14_224 maxvit_pico_rw_256
focalnet_tiny_srf inception_next_atto mambaout_femto""".split()
CAUSAL = """gpt2 gpt_neox gptj opt bloom falcon llama mistral mixtral qwen2 qwen3 qwen3_moe gemma
gemma2 phi phi3 olmo olmo2 olmoe stablelm starcoder2 cohere granite gpt_oss mamba rwkv xglm
gpt_bigcode""".split()
MASKED = "bert roberta albert electra distilbert deberta-v2 modernbert mpnet convbert".split()
SEQUENCE_TO_SEQUENCE = "t5 bart pegasus".split()
# Each library spells these its own way. A setting that a design does not have is left out.
SMALL = {
    "hidden_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 4,
    "head_dim": 64,
    "intermediate_size": 512,
    "moe_intermediate_size": 128,
    "attention_hidden_size": 256,
    "word_embed_proj_dim": 256,
    "num_local_experts": 8,
    "num_experts": 8,
    "vocab_size": 2000,
    "pad_token_id": 0,
    "decoder_layers": 4,
    "decoder_attention_heads": 4,
}
TEXT = [
    "A network's weights must start somewhere, and the choice decides whether it learns at all.",
    "The river rose in the night, and by the morning the lower fields were under a foot of water.",
    "She said that the train would be late again, so we walked to the next station in the rain.",
    "Mix the flour with the butter, add two eggs, and bake it for half an hour in a warm oven.",
]


@cache
def photographs(size: int) -> Tensor:
    """Standardized crops of scikit-learn's two sample photographs."""
    whole = torch.stack([torch.tensor(image) for image in load_sample_images().images])
    crops = torch.cat([whole[:, :400, :400], whole[:, -400:, -400:]]).permute(0, 3, 1, 2).float()
    crops = nn.functional.interpolate(crops, size, mode="area")
    return (crops - crops.mean()) / crops.std()


def from_torchvision(name: str) -> Design:
    settings = {"init_weights": True} if name == "googlenet" else {}
    size = 224 if name == "alexnet" else 96
    return torchvision.models.get_model(name, **settings), photographs(size)


def from_timm(name: str, pretrained: bool = False) -> Design:
    model = timm.create_model(name, pretrained=pretrained)
    fixed = model.pretrained_cfg.get("fixed_input_size") or pretrained
    return model, photographs(model.pretrained_cfg["input_size"][-1] if fixed else 96)


def from_transformers(auto: Any, name: str) -> Design:
    default = transformers.AutoConfig.for_model(name)
    settings = {key: value for key, value in SMALL.items() if hasattr(default, key)}
    if name == "falcon":
        del settings["head_dim"]
    config = transformers.AutoConfig.for_model(name, **settings, decoder_start_token_id=0)
    tokens = torch.randint(5, 2000, (BATCH, 32))
    labels = tokens if name in CAUSAL else torch.randint(5, 2000, tokens.shape)
    return auto.from_config(config), {"input_ids": tokens, "labels": labels}


def graph(name: str) -> Design:
    def one() -> Any:
        return torch_geometric.data.Data(torch.randn(30, 16), torch.randint(30, (2, 120)))

    model = getattr(torch_geometric.nn.models, name)(16, 64, 3, 7)
    return model, torch_geometric.data.Batch.from_data_list([one() for _ in range(BATCH)])


def others() -> dict[str, Callable[[], Design]]:
    def sound() -> Tensor:
        return 0.3 * torch.randn(BATCH, 1, 8000)

    def noisy(channels: int, name: str = "sample") -> dict[str, Tensor]:
        steps = torch.tensor([10, 300, 600, 900])
        return {name: torch.randn(BATCH, channels, 16, 16), "timestep": steps}

    t, d, widths = transformers, diffusers, (32, 64, 64, 64)
    return {
        "Encodec's encoder": lambda: (t.EncodecModel(t.EncodecConfig()).encoder, sound()),
        "wav2vec2": lambda: (t.Wav2Vec2Model(t.Wav2Vec2Config(num_hidden_layers=2)), sound()[:, 0]),
        "AutoencoderTiny": lambda: (d.AutoencoderTiny(), photographs(64)),
        "AutoencoderKL": lambda: (d.AutoencoderKL(), photographs(32)),
        "UNet2D": lambda: (d.UNet2DModel(block_out_channels=widths), noisy(3)),
        "DiT": lambda: (
            d.DiTTransformer2DModel(4, 32, num_layers=4, sample_size=16),
            noisy(4, "hidden_states") | {"class_labels": torch.arange(BATCH)},
        ),
        "nn.Transformer": lambda: (
            nn.Transformer(128, 4, dim_feedforward=256, batch_first=True),
            tuple(torch.randn(2, BATCH, 12, 128)),
        ),
    } | {name: partial(graph, name) for name in ("GCN", "GAT", "GIN", "GraphSAGE")}


def language(auto: Any, name: str, labelled: bool = True) -> Design:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    batch = tokenizer(TEXT, return_tensors="pt", truncation=True, max_length=16)
    if labelled:
        batch["labels"] = batch["input_ids"]
    return auto.from_pretrained(name), batch


def with_lora() -> Design:
    model, batch = language(transformers.AutoModelForCausalLM, "distilbert/distilgpt2")
    return peft.get_peft_model(model, peft.LoraConfig(fan_in_fan_out=True)), batch


def frozen_with_new_head() -> Design:
    auto = transformers.AutoModelForSequenceClassification
    model, batch = language(auto, "distilbert/distilbert-base-uncased", labelled=False)
    model.get_submodule("distilbert").requires_grad_(False)
    return model, batch


def designs() -> Iterator[tuple[str, str, Callable[[], Design]]]:
    t = transformers
    yield from (("fresh", f"torchvision {n}", partial(from_torchvision, n)) for n in TORCHVISION)
    yield from (("fresh", f"timm {name}", partial(from_timm, name)) for name in TIMM)
    for auto, names in [
        (t.AutoModelForCausalLM, CAUSAL),
        (t.AutoModelForMaskedLM, MASKED),
        (t.AutoModelForSeq2SeqLM, SEQUENCE_TO_SEQUENCE),
    ]:
        for name in names:
            yield "fresh", f"transformers {name}", partial(from_transformers, auto, name)
    yield from (("fresh", name, build) for name, build in others().items())
    sentiment = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    trained: dict[str, Callable[[], Design]] = {
        "distilgpt2": partial(language, t.AutoModelForCausalLM, "distilbert/distilgpt2"),
        "distilgpt2 with LoRA": with_lora,
        "DistilBERT, frozen, with a new head": frozen_with_new_head,
        "DistilBERT for SST-2": partial(
            language, t.AutoModelForSequenceClassification, sentiment, labelled=False
        ),
        "T5-small": partial(language, t.AutoModelForSeq2SeqLM, "google-t5/t5-small"),
        "MiniLM": partial(language, t.AutoModel, "sentence-transformers/all-MiniLM-L6-v2", False),
        "ResNet-18": partial(from_timm, "resnet18.a1_in1k", pretrained=True),
        "DINOv2-small": lambda: (
            t.AutoModel.from_pretrained("facebook/dinov2-small"),
            photographs(112),
        ),
    }
    yield from (("trained", f"trained {name}", build) for name, build in trained.items())


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    transformers.logging.set_verbosity_error()
    outcomes: Counter[str] = Counter()
    for group, name, build in designs():
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        torch.manual_seed(0)
        try:
            report = mend_model(*build())
        except Exception as error:
            outcome, detail = "error", f"{error!r:.150}"
        else:
            alarm = [*map(str, report.changes[:2]), *(f.title for f in report.findings)]
            outcome = "alarm" if alarm else "passed"
            detail = "; ".join(alarm or (note[:40] for note in report.advice))
        outcomes[f"{group}, {outcome}"] += 1
        print(f"{name:<44}{outcome:<8}{detail}", flush=True)
    print(*(f"{count:>4} {outcome}" for outcome, count in sorted(outcomes.items())), sep="\n")


if __name__ == "__main__":
    main()
