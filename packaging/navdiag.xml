<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-navdiag-recording">
    <comment>Measurement recording</comment>
    <glob pattern="*.mat" weight="40"/>
    <glob pattern="*.npy" weight="40"/>
    <glob pattern="*.tdms" weight="40"/>
    <glob pattern="*.uff" weight="40"/>
    <glob pattern="*.ufb" weight="40"/>
    <glob pattern="*.lvm" weight="40"/>
    <glob pattern="*.sigmf-meta" weight="40"/>
  </mime-type>
</mime-info>
