import shutil

import pytest

from engine.live.audio import routes
from engine.live.audio.register import named
from engine.live.audio.routes import Route, plugged_devices

WASAPI, KERNEL_STREAMING = "Windows WASAPI", "Windows WDM-KS"


def names_of(*entries):
    """The position of the best route to each device. An entry is (name, host API, channels, rate)."""
    listed = [Route(index, *entry) for index, entry in enumerate(entries)]
    return {name: device.routes[0].index for name, device in named(plugged_devices(listed)).items()}


@pytest.fixture
def linux(tmp_path, monkeypatch):
    """Plugs identical USB cards into these ports, numbered in this order, and gives the port of each name."""
    cards = tmp_path / "sys"
    monkeypatch.setattr(routes, "SOUND_CARDS", cards)

    def ports_by_name(*ports, serials=None, busy=()):
        shutil.rmtree(cards, ignore_errors=True)
        for number, port in enumerate(ports):
            (interface := cards / "usb" / port / f"{port}:1.0").mkdir(parents=True)
            (interface / "modalias").write_text("usb:v0D8Cp0014\n")
            if serials:
                (interface.parent / "serial").write_text(serials[number])
            (cards / f"card{number}").mkdir()
            (cards / f"card{number}" / "device").symlink_to(interface)
        free = [port for port in ports if port not in busy]
        names = names_of(*((f"Sea (hw:{ports.index(port)},0)", "ALSA", 2, 48_000) for port in free))
        return {name: free[index] for name, index in names.items()}

    return ports_by_name


def test_the_only_one_of_its_kind_keeps_its_name_in_any_port(linux):
    assert [linux("1-1"), linux(), linux("1-4")] == [{"Sea": "1-1"}, {}, {"Sea": "1-4"}]


def test_twins_are_known_by_their_ports_whatever_their_numbers(linux):
    assert linux("1-2") == {"Sea": "1-2"}
    assert linux("1-1", "1-2") == linux("1-2", "1-1") == {"Sea": "1-2", "Sea (2)": "1-1"}
    assert linux("1-1") == {"Sea (2)": "1-1"}
    assert linux("1-3") == {"Sea (3)": "1-3"}  # it might be either


def test_twins_with_serial_numbers_are_followed_from_port_to_port(linux):
    assert linux("1-1", serials="A") == {"Sea": "1-1"}
    assert linux("1-1", serials="B") == {"Sea (2)": "1-1"}
    assert linux("1-1", "1-2", serials="BA") == {"Sea (2)": "1-1", "Sea": "1-2"}


def test_a_name_does_not_pass_from_a_twin_that_another_program_holds(linux):
    linux("1-1")
    assert linux("1-1", "1-2", busy=["1-1"]) == {"Sea (2)": "1-2"}


def test_names_hold_while_the_home_folder_cannot_be_written(linux, home):
    home.write_text("a file, in the folder's place")
    linux("1-1", "1-2")
    assert linux("1-2") == {"Sea (2)": "1-2"}


def test_twins_that_only_their_order_tells_apart_never_lend_a_name_to_a_lone_one():
    entry = ("Sea", "Core Audio", 2, 48_000)
    assert names_of(entry) == {"Sea": 0}
    assert names_of(entry, entry) == {"Sea (2)": 0, "Sea (3)": 1}
    assert names_of(entry) == names_of(entry) == {"Sea (4)": 0}


def test_on_windows_the_route_with_all_inputs_and_the_true_rate_wins():
    hydrophone, interface = "Microphone (Ocean Sonics Hydrophone)", "Line (Interface)"
    assert names_of(
        (hydrophone[:31], "MME", 2, 44_100),
        (interface, "MME", 2, 44_100),
        (hydrophone, "Windows DirectSound", 2, 44_100),
        (hydrophone, WASAPI, 1, 192_000),
        (interface, WASAPI, 2, 48_000),
        (hydrophone, KERNEL_STREAMING, 1, 192_000),
        (interface, KERNEL_STREAMING, 18, 44_100),
    ) == {hydrophone: 3, interface: 6}


def test_on_windows_a_twin_is_not_reached_under_the_name_of_the_other():
    first, second = ("Mic (USB)", WASAPI, 2, 48_000), ("Mic (2- USB)", WASAPI, 2, 48_000)
    either = ("Mic (USB)", KERNEL_STREAMING, 2, 96_000)
    assert names_of(first, second, either, either) == {"Mic (USB)": 0, "Mic (2- USB)": 1}
    assert names_of(second, either) == {"Mic (2- USB)": 0}
