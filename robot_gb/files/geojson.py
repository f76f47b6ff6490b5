"""A GeoJSON file as a document, and the coordinate system that it declares."""

from pathlib import Path
from typing import Any

import orjson

from robot_gb.base.errors import InputError
from robot_gb.files.text import composed, read_text


def read_geojson(path: Path) -> dict[str, Any]:
    try:
        document = orjson.loads(composed(read_text(path)))
    except orjson.JSONDecodeError as error:
        cause = f"not JSON ({error.msg}); mend it, or get a whole copy"
        raise InputError(f"{path}: line {error.lineno}: {cause}") from None
    if not isinstance(document, dict) or document.keys().isdisjoint(("type", "features")):
        raise InputError(f"{path}: not GeoJSON; save a FeatureCollection")
    return document


def declared_crs(crs: object) -> str | None:
    """As the 2008 standard and its drafts write it, or as plain text."""
    if isinstance(crs, dict) and isinstance(details := crs.get("properties"), dict):
        if "code" in details:
            return f"{crs.get('type', 'EPSG')}:{details['code']}"
        crs = details.get("name") or details.get("urn") or details.get("href")
    elif isinstance(crs, dict) and crs:
        return orjson.dumps(crs).decode()
    return str(crs) if crs else None
