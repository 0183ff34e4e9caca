"""The investigator as a guarded agent: no tool is called without a gateway's leave."""
