# Shared by the service and by every user's commands. docs/configuration.md lists the settings.
# Every account can read this file, so a password belongs in /var/lib/seal-edge/config.yaml.
data: /var/lib/seal-edge
summary: /var/lib/seal-edge-summary/summary.db
watch:
  - /media/seal-edge
  - /srv/seal-edge/inbox
