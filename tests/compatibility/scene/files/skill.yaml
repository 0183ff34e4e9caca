version: agentguard.skill.v1
name: opening-hours
description: When a shop is open.
when:
  phrases: ['when is .* open']
instructions: Give the days first, and then the hours.
sections:
  - name: hours
    title: Hours
    headings: [hours]
