"""The lengths that GCM allows, after section 5.2.1 of SP 800-38D."""

from __future__ import annotations

from typing import NamedTuple


class Limits(NamedTuple):
    iv_bytes: int
    """The one length that is not hashed."""
    min_tag_bytes: int
    """Tags of 4 and 8 bytes need limits on a key's whole life, which a context cannot keep."""
    max_text_bytes: int
    max_aad_bytes: int
    max_iv_bytes: int


GCM_LIMITS = Limits(
    iv_bytes=12,
    min_tag_bytes=12,
    max_text_bytes=2**36 - 32,
    max_aad_bytes=2**61 - 1,
    max_iv_bytes=2**61 - 1,
)
