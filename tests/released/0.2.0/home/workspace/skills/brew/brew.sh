echo brewing $1
