"""What goes into each layer. Versions, and each package's own dependencies, come from uv.lock."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "lambda"
PYTHON = "3.13"

_VIEWS = ("google-re2", "numpy", "pyromark", "pystemmer")
PACKAGES = {
    "core": ("ada-url", "aws-lambda-powertools", "httpcore2", "httpx2[brotli,zstd]", "platformdirs", "pydantic"),
    "aws": ("aws-xray-sdk", "boto3"),
    "api": (*_VIEWS, "mangum", "mcp", "protego", "starlette"),
    "extract": (
        *_VIEWS,
        *("lxml", "protego", "pypdfium2", "selectolax", "tinycss2", "trafilatura", "turbohtml", "webencodings"),
        *("mammoth", "openai", "openpyxl", "python-pptx"),
    ),
    "playwright": ("playwright",),
}
"""Every function has `core`, so the other layers leave out what is in it."""

AWS_SERVICES = ("dynamodb", "lambda", "s3", "secretsmanager", "stepfunctions", "sts", "xray")
"""botocore describes some 400 services. These are kept."""

CHROMIUM = "@sparticuz/chromium@158.0.1"
CHROMIUM_SHA512 = "Dke+49EVhHZTFiaNV65V7+U0WCQMvQp1cDSs14zy5lSPu5hQgkv0Z13L9JOCfTKMGImHEhN9R/BlOugLE+G5Vw=="
LIBGCC = "libgcc=16.2.0"
