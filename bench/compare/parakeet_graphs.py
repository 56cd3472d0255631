"""transformers' Parakeet, arranged as the two graphs that onnx-asr runs, for the best speed."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Encoder(nn.Module):  # type: ignore[misc]
    """Takes one recording at a time, so it needs no masks."""

    def __init__(self, model: Any, most_frames: int):
        super().__init__()
        encoder = model.encoder
        self.subsampling = encoder.subsampling
        self.input_scale = encoder.input_scale
        positions = encoder.encode_positions(torch.zeros(1, most_frames, 1))[0]
        self.layers = nn.ModuleList(_Layer(layer, positions) for layer in encoder.layers)
        # The projection belongs to the joint network, which would repeat it at every step.
        self.projector = model.encoder_projector

    def forward(self, features: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
        frames = self.subsampling(features[:, :, : length[0]].transpose(1, 2)) * self.input_scale
        for layer in self.layers:
            frames = layer(frames)
        return self.projector(frames).transpose(1, 2), torch.ones_like(length) * frames.shape[1]


class DecoderAndJoint(nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any):
        super().__init__()
        self.decoder = model.decoder
        self.joint = model.joint

    def forward(
        self, frame: Tensor, token: Tensor, token_count: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The count is handed back because the exporter drops an input that nothing uses."""
        state, (hidden, cell) = self.decoder.lstm(self.decoder.embedding(token), (hidden, cell))
        logits = self.joint(self.decoder.decoder_projector(state), frame.transpose(1, 2))
        return logits, token_count + 1, hidden, cell


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, layer: Any, positions: Tensor):
        super().__init__()
        self.layer = layer
        self.attention = _Attention(layer.self_attn, positions)
        self.convolution = _Convolution(layer.conv)

    def forward(self, frames: Tensor) -> Tensor:
        layer = self.layer
        frames = frames + 0.5 * layer.feed_forward1(layer.norm_feed_forward1(frames))
        frames = frames + self.attention(layer.norm_self_att(frames))
        frames = frames + self.convolution(layer.norm_conv(frames))
        frames = frames + 0.5 * layer.feed_forward2(layer.norm_feed_forward2(frames))
        return layer.norm_out(frames)


class _Attention(nn.Module):  # type: ignore[misc]
    """The projection of relative positions does not depend on the sound, so it is a table."""

    def __init__(self, attention: Any, positions: Tensor):
        super().__init__()
        self.attention = attention
        self.heads = attention.config.num_attention_heads
        self.register_buffer(
            "table", self._by_head(attention.relative_k_proj(positions)).contiguous()
        )
        self.middle = len(positions) // 2

    def forward(self, frames: Tensor) -> Tensor:
        own, count = self.attention, frames.shape[1]
        query, key, value = (self._by_head(p(frames)) for p in (own.q_proj, own.k_proj, own.v_proj))
        distances = self.table[:, self.middle + 1 - count : self.middle + count]
        by_distance = (query + own.bias_v[:, None]) @ distances.transpose(1, 2)
        # Row i needs the columns from count - 1 - i on. Padding each row by one, and reading the
        # numbers back in rows of the old length, moves each row one further than the row above.
        shifted = functional.pad(by_distance, (0, 1)).flatten(1)[:, count - 1 : -1]
        by_position = shifted.reshape(self.heads, count, -1)[:, :, :count]
        by_content = (query + own.bias_u[:, None]) @ key.transpose(1, 2)
        weights = ((by_content + by_position) * own.scaling).softmax(-1)
        return own.o_proj((weights @ value).transpose(0, 1).flatten(1)[None])

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.reshape(-1, self.heads, self.attention.head_dim).transpose(0, 1)


class _Convolution(nn.Module):  # type: ignore[misc]
    """Pointwise convolutions become matrix products, which are quantised.

    The depthwise one takes in the batch norm and gets a second dimension, because ONNX Runtime
    has a fast kernel only for two.
    """

    def __init__(self, module: Any):
        super().__init__()
        self.module = module
        self.widen = _as_product(module.pointwise_conv1)
        self.narrow = _as_product(module.pointwise_conv2)
        depthwise = nn.utils.fuse_conv_bn_eval(module.depthwise_conv, module.norm)
        self.taps = nn.Parameter(depthwise.weight[:, :, None])
        self.bias = depthwise.bias
        self.channels = depthwise.groups

    def forward(self, frames: Tensor) -> Tensor:
        image = functional.glu(self.widen(frames), 2)[None].permute(0, 3, 1, 2)
        image = functional.conv2d(
            image, self.taps, self.bias, padding=(0, self.module.padding), groups=self.channels
        )
        return self.narrow(self.module.activation(image.permute(0, 2, 3, 1).squeeze(0)))


def _as_product(pointwise: nn.Conv1d) -> nn.Linear:
    product = nn.Linear(pointwise.in_channels, pointwise.out_channels, device="meta")
    product.weight = nn.Parameter(pointwise.weight[:, :, 0])
    product.bias = pointwise.bias
    return product
