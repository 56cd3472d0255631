"""A copy of a model that a test can change, as fine-tuning or damage would."""

import json
import shutil
import struct
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS = "model.safetensors"


class EditedModel:
    """Its files are links to the originals until they are changed."""

    def __init__(self, original: Path, folder: Path):
        self.folder = folder
        folder.mkdir(parents=True)
        for file in original.iterdir():
            (folder / file.name).symlink_to(file.absolute())

    def own(self, name: str) -> Path:
        """Gives a file that may be written to."""
        file = self.folder / name
        if file.is_symlink():
            original = file.resolve()
            file.unlink()
            shutil.copyfile(original, file)
        return file

    def read(self, name: str) -> dict[str, Any]:
        return json.loads((self.folder / name).read_bytes())

    def set(self, name: str, **values: Any) -> Path:
        """Changes keys of a JSON file, and gives the folder."""
        self.own(name).write_text(json.dumps(self.read(name) | values))
        return self.folder

    def zero(self, name: str, start: float, end: float) -> None:
        """Fills a file with zeros between two shares of its size."""
        with self.own(name).open("r+b") as file:
            size = file.seek(0, 2)
            file.seek(int(start * size))
            file.write(bytes(int(end * size) - int(start * size)))

    def tensors(self) -> dict[str, np.ndarray]:
        """The weights, which must be float32."""
        content = bytearray((self.folder / WEIGHTS).read_bytes())
        start = 8 + struct.unpack_from("<Q", content)[0]
        data = np.frombuffer(content, np.uint8, offset=start)
        return {
            name: data[slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
            for name, entry in json.loads(content[8:start]).items()
            if name != "__metadata__"
        }

    def save(self, tensors: dict[str, np.ndarray]) -> None:
        header, end = {}, 0
        for name, values in tensors.items():
            offsets = end, end + values.nbytes
            header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": offsets}
            end += values.nbytes
        text = json.dumps(header).encode()
        (self.folder / WEIGHTS).unlink()
        with (self.folder / WEIGHTS).open("wb") as file:
            file.writelines([struct.pack("<Q", len(text)), text, *tensors.values()])
