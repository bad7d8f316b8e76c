"""Work through the queue of photos, poses and sightings, on local workers or a cluster."""
