read_in_part = I read only part of { $name }: { $why }.
read_that_in_part = I read only part of that: { $why }.

left_out_rest_of_text = it is too long, so its end is missing
left_out_sheets = these sheets are cut short: { $names }
left_out_unreadable_pages = I couldn't make out these pages: { $pages }
left_out_scanned_pages = I can look at only a few scanned pages at a time, and didn't see these: { $pages }
left_out_lower_part = the picture is too tall, so I didn't see its lower part

remedy_other_format = Send a picture as JPEG or PNG, and a document as PDF, DOCX, XLSX or plain text.
remedy_smaller_file = Send the part that matters as a smaller file.
remedy_fewer_pixels = Send a smaller copy, or a screenshot of it.
remedy_no_password = Send a copy without the password.
remedy_screenshots = Send screenshots of the pages that matter.
remedy_send_again = Try sending it again.

zone_not_understood = I don't understand the time zone “{ $written }” in USER.md, so times and reminders use { $used }. Write a name such as `Europe/Berlin` there, or tell me your city and ask me to correct it.
