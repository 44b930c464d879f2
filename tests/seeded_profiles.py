"""Profiles for corpus models, good and bad, drawn from a seed."""

import random

import onnx

from corpus_models import POINTS, CorpusModel

# Those with dynamic inputs that build on TensorRT-RTX, less the slowest.
MODELS = """adaptive-pool-psp-dynamo basic-pitch bert bert-dynamo bicubic-superres bilstm-lengths circular-pad-dynamo
convnext crnn-squeeze-if detr dinov2 distilbert float64-diffusion-step gpt2-past index-put-splat llama-past
pointpillars ppocr-cls roberta sam2-decoder segformer-dynamo stft-frontend swin t5 unet vit wenet-encoder
whisper-dynamo yunet"""
CHANGES = ["resize"] * 4 + ["shrink"] * 2 + ["fix", "fix", "large", "one", "one", "static", "order", "rank"]


def dynamic_axes(model):
    """The (input, axis) pairs of each dynamic size, by its name."""
    axes = {}
    for value in onnx.load(model.path, load_external_data=False).graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_value <= 0 and value.name in model.inputs:
                axes.setdefault(dim.dim_param or (value.name, axis), []).append((value.name, axis))
    return list(axes.values())


def draw(seed):
    """A model, what was done to its own profile, and the flags."""
    rng = random.Random(seed)
    names = MODELS.split()
    model = CorpusModel(names[seed % len(names)])
    numbers = {name: spec["fill"] if spec.get("shape_tensor") else spec for name, spec in model.inputs.items()}
    shapes = {name: [list(spec[point]) for point in POINTS] for name, spec in numbers.items()}
    group = rng.choice(dynamic_axes(model))
    name, axis = rng.choice(group)
    change = rng.choice(CHANGES + ["omit"] * 2 * (len(shapes) > 1))
    low, usual, high = (shape[axis] for shape in shapes[name])
    sizes = {
        "resize": sorted(max(1, size + rng.choice([0, 0, -1, 1, 3, 8, 32])) for size in (low, usual, high)),
        "shrink": sorted([rng.randint(1, low), rng.choice([usual, rng.randint(1, usual)]), high]),
        "fix": [rng.choice([1, low, usual + 1, high])] * 3,
        "large": [low, *sorted([rng.choice([usual, high * 5 + 1]), high * rng.choice([4, 16])])],
        "one": sorted(size + rng.choice([0, 0, 1, 2]) for size in (low, usual, high)),
        "order": [high + 1, usual, high],
    }
    if change in sizes:
        for each, its_axis in [(name, axis)] if change == "one" else group:
            for shape, size in zip(shapes[each], sizes[change], strict=True):
                shape[its_axis] = size
    elif change == "omit":
        del shapes[name]
    else:
        axis = rng.randrange(len(shapes[name][0]))
        for shape in shapes[name]:
            shape[axis : axis + 1] = [shape[axis] + 1] if change == "static" else [shape[axis], 1]
    items = [",".join(f"{n}:{'x'.join(map(str, s[i]))}" for n, s in shapes.items()) for i in range(3)]
    return model, change, [f"--{point}Shapes={text}" for point, text in zip(POINTS, items, strict=True) if text]
