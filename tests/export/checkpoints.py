"""Checkpoints as the real libraries write them, with random weights that do detect something."""

import torch
from torch import nn


def settle(model, run):
    """Give each normalisation layer the statistics of a picture, so that values stay in range."""

    def fit(layer, inputs):
        variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
        layer.running_mean.copy_(mean)
        layer.running_var.copy_(variance + 0.1 * variance.mean() + 1e-4)

    hooks = [
        layer.register_forward_pre_hook(fit)
        for layer in model.modules()
        if hasattr(layer, "running_var")
    ]
    with torch.no_grad():
        run(model.eval())
    for hook in hooks:
        hook.remove()
    return model


def make_it_detect(model, classifier, mask_predictor):
    """Residual blocks start quiet, scores spread widely, and masks fill most of their boxes."""
    with torch.no_grad():
        for name, value in model.state_dict().items():
            if name.endswith(("bn3.weight", "conv3.norm.weight")):
                value.mul_(0.2)
        nn.init.normal_(classifier.weight, std=2 / classifier.weight.shape[1] ** 0.5)
        nn.init.normal_(mask_predictor.weight, std=0.01)
        mask_predictor.bias.fill_(1.5)


def picture():
    from edge_export.convert.samples import rendered_pictures

    return list(rendered_pictures())[4]


def torchvision_model(build, classes=2):
    torch.manual_seed(0)
    model = build(
        weights=None,
        weights_backbone=None,
        num_classes=classes,
        min_size=160,
        rpn_post_nms_top_n_test=1000,
    )
    make_it_detect(
        model,
        model.roi_heads.box_predictor.cls_score,
        model.roi_heads.mask_predictor.mask_fcn_logits,
    )
    image = torch.tensor(picture().pixels).permute(2, 0, 1) / 255
    return settle(model, lambda one: one([image]))


def save_detectron(form, folder, small=True):
    """Runs where Detectron2 is. With `small`, its config keeps pictures and proposals few."""
    from detectron2.checkpoint import DetectionCheckpointer
    from detectron2.config import get_cfg
    from detectron2.modeling import build_model
    from detectron2.solver import build_lr_scheduler, build_optimizer
    from edge_export.convert.detectron import zoo_config

    config = get_cfg()
    config.merge_from_file(str(zoo_config(form)))
    config.merge_from_list(
        [
            "MODEL.DEVICE",
            "cpu",
            "MODEL.ROI_HEADS.NUM_CLASSES",
            1,
            "MODEL.WEIGHTS",
            str(folder / "model_final.pth"),
        ]
    )
    if small:
        config.merge_from_list(
            [
                "INPUT.MIN_SIZE_TEST",
                160,
                "MODEL.RPN.POST_NMS_TOPK_TEST",
                16,
                "MODEL.ANCHOR_GENERATOR.ASPECT_RATIOS",
                [[0.3, 0.6, 1.0]],
            ]
        )
    torch.manual_seed(0)
    model = build_model(config)
    make_it_detect(
        model, model.roi_heads.box_predictor.cls_score, model.roi_heads.mask_head.predictor
    )
    image = torch.tensor(picture().pixels[..., ::-1].copy()).permute(2, 0, 1)
    settle(model, lambda one: one([{"image": image}]))
    optimiser = build_optimizer(config, model)
    trainer = {"optimizer": optimiser, "scheduler": build_lr_scheduler(config, optimiser)}
    folder.mkdir(exist_ok=True)
    DetectionCheckpointer(model, str(folder), **trainer).save("model_final", iteration=999)
    (folder / "config.yaml").write_text(config.dump())
    return config
