"""What a file says about its photo. Nothing in it shows the photo."""

from dataclasses import dataclass, field, replace

from inpaint.photo import photoshop, xmp
from inpaint.photo.colour import Cicp
from inpaint.photo.exif import ICC, IPTC, PHOTOSHOP, XMP, Exif


@dataclass(frozen=True)
class Metadata:
    exif: Exif = field(default_factory=Exif)
    xmp: bytes = b""
    resources: photoshop.Resources = field(default_factory=dict)
    icc: bytes = b""
    cicp: Cicp | None = None
    dpi: tuple[float, float] | None = None
    native: tuple[tuple[bytes, bytes], ...] = ()  # (kind, content) that only the photo's own format can hold

    @classmethod
    def gather(
        cls,
        exif: Exif | bytes | None = None,
        xmp_packet: bytes | None = None,
        resources: bytes = b"",
        icc: bytes | None = None,
        cicp: Cicp | None = None,
        dpi: tuple[float, float] | None = None,
        native: tuple[tuple[bytes, bytes], ...] = (),
    ) -> "Metadata":
        """From a file's blocks as they are, pictures and all."""
        if not isinstance(exif, Exif):
            exif = Exif.parse(exif or b"")
        return cls(
            exif.without((XMP, IPTC, PHOTOSHOP, ICC)),
            xmp.clean(xmp_packet or exif.data(XMP)),
            photoshop.parse(resources or exif.data(PHOTOSHOP)) | photoshop.from_iptc(exif.data(IPTC)),
            icc or exif.data(ICC),
            cicp,
            dpi if dpi and min(dpi) > 0 else exif.dpi,
            native,
        )

    @property
    def orientation(self) -> int:
        """How the file's rows lie, as EXIF numbers it: 1 is upright."""
        return self.exif.orientation

    def with_orientation(self, orientation: int) -> "Metadata":
        exif = self.exif.with_orientation(orientation)
        return replace(self, exif=exif, xmp=xmp.with_orientation(self.xmp, orientation))

    def with_shape(self, upright_shape: tuple[int, ...]) -> "Metadata":
        height, width = upright_shape[:2]
        size = (height, width) if self.orientation > 4 else (width, height)
        return replace(self, exif=self.exif.with_size(*size))
