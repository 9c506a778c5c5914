could_not_read = I couldn't read { $what }: { $why }.
could_not_attach = I couldn't attach { $what }: { $why }.
cannot_see = My model can't see pictures, or refused this one.
canvas_full = The canvas has its { $pages } pages, so I can draw no more. Remove some on the console's Canvas page.
not_delivered = I couldn't send { $what }: { $why }.

could_not_read_that = I couldn't read that: { $why }.

unread_too_large = it is over the limit of { $megabytes } MB
unread_not_downloaded = the download failed
unread_unknown_kind = it is not a kind of file that I can read
unread_video = I can't watch videos
unread_no_transcriber = I have nothing set up to hear speech
unread_not_transcribed = I couldn't make out any words
unread_damaged = it is damaged
unread_too_many_pixels = it has too many pixels
unread_too_large_unpacked = it is too large once unpacked
unread_locked = it is password-protected
unread_no_text = it has no text in it, and may be a scan
unread_unextractable = its text could not be extracted
unread_too_slow = reading it took too long
unread_unavailable = it could not be opened
