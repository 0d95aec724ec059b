"""All that is measured of a transmitter. Ratios to the wanted signal are negative."""

from engine.condition.levels import RMS
from engine.condition.measurement import Quantity
from engine.messages import Message

POWER = Quantity("power_db", Message("Power"), "dB", worse_when=None)
FREQUENCY = Quantity("frequency_hz", Message("Frequency"), "Hz", worse_when=None)
FROM_CENTRE = Quantity("frequency_offset_hz", Message("Offset from centre"), "Hz", worse_when=None)
OFFSET = Quantity("offset", Message("DC offset"), worse_when=None)
THD = Quantity("thd_db", Message("THD"), "dB")
SINAD = Quantity("sinad_db", Message("SINAD"), "dB", worse_when="low")
SNR = Quantity("snr_db", Message("SNR"), "dB", worse_when="low")
SFDR = Quantity("sfdr_db", Message("SFDR"), "dB", worse_when="low")
IM3 = Quantity("im3_db", Message("Intermodulation, 3rd order"), "dBc")
IM2 = Quantity("im2_db", Message("Intermodulation, 2nd order"), "dBc")
PAPR = Quantity("papr_db", Message("PAPR"), "dB")
DIP = Quantity("dip_db", Message("Deepest dip in power"), "dB", worse_when="low")
OCCUPIED_BANDWIDTH = Quantity("occupied_bandwidth_hz", Message("Occupied bandwidth"), "Hz")
ACPR_LOWER = Quantity("acpr_lower_db", Message("ACPR, lower"), "dB")
ACPR_UPPER = Quantity("acpr_upper_db", Message("ACPR, upper"), "dB")
FAR_POWER = Quantity("far_power_db", Message("Power beyond the adjacent channels"), "dB")
IMAGE = Quantity("image_db", Message("Image"), "dB")
CARRIER_LEAK = Quantity("carrier_leak_db", Message("Carrier leakage"), "dB")
RAIL_BALANCE = Quantity("rail_balance_db", Message("Peak of Q against I"), "dB", worse_when=None)
MASK_MARGIN = Quantity("mask_margin_db", Message("Mask margin"), "dB", worse_when="low")
REPETITION = Quantity("repetition_hz", Message("Repetition rate"), "Hz", worse_when=None)
GAIN = Quantity("gain_db", Message("Small-signal gain"), "dB", worse_when=None)
COMPRESSION = Quantity("compression_db", Message("Gain compression"), "dB")
PHASE_SHIFT = Quantity("am_pm_deg", Message("AM/PM phase shift"), "°", worse_when=None)

QUANTITIES = (
    *(POWER, FREQUENCY, FROM_CENTRE, THD, SINAD, SNR, SFDR, IM3, IM2, PAPR, DIP),
    *(OCCUPIED_BANDWIDTH, ACPR_LOWER, ACPR_UPPER, FAR_POWER, MASK_MARGIN, IMAGE, CARRIER_LEAK, RAIL_BALANCE),
    *(GAIN, COMPRESSION, PHASE_SHIFT, REPETITION, OFFSET, RMS),
)
