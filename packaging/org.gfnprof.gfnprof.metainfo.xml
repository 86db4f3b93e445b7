<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.gfnprof.gfnprof</id>
  <name>gfnprof</name>
  <summary>Time, profile and compare GFlowNet training</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Pick environments, losses, devices and compile modes, and watch the time per iteration as they train. Compare
      runs with confidence intervals, and export figures and tables for a paper.
    </p>
    <p>It also records your own Python training loop, and opens any trace of PyTorch's profiler.</p>
  </description>
  <launchable type="desktop-id">org.gfnprof.gfnprof.desktop</launchable>
  <provides>
    <binary>gfnprof</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
