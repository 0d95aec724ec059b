from pathlib import Path

import pytest

from engine.data.options import ImportOptions
from engine.live.log_lines import LogAssembler
from engine.live.sources import LogLines

ROW = b"40.8,r1,2026-03-01 00:09:00\n"


@pytest.mark.parametrize("header", [b"cpu,device,time\n", b"Core router\ncpu,device,time\n"])
@pytest.mark.parametrize("comes_alone", [True, False])
def test_a_rotated_logs_new_header_is_followed_whenever_its_first_row_comes(header, comes_alone):
    assembler = LogAssembler(Path("core.csv"), ImportOptions(), ["cpu"], lambda table: None)
    deliveries = [LogLines(b"time,device,cpu\n2026-03-01 00:08:00,r1,10\n", starts_file=True)]
    deliveries.append(LogLines(header if comes_alone else header + ROW, starts_file=True))
    deliveries += [LogLines(ROW, starts_file=False)] * comes_alone
    for delivery in deliveries:
        rows = [row for part in assembler.cut_at_headers(delivery) for row in assembler.rows_in(part)]
    assert assembler.table_of(rows)[0].numbers("cpu").to_list() == [40.8]
