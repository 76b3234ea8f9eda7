"""`graphkin`, with Google's own Batch client pointed at the stand-in, and no log service."""

import os
import sys
from functools import partial
from unittest import mock

if __name__ == "__main__":
    from google.auth.credentials import AnonymousCredentials
    from google.cloud import batch_v1, logging
    from google.cloud.batch_v1.services.batch_service.transports import BatchServiceRestTransport

    from graphkin.cli import program

    transport = BatchServiceRestTransport(
        host=os.environ["STAND_IN"], credentials=AnonymousCredentials()
    )
    batch_v1.BatchServiceClient = partial(batch_v1.BatchServiceClient, transport=transport)
    logging.Client = mock.MagicMock()
    sys.exit(program())
