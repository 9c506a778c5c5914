nothing_to_add = I have nothing to add.
shortened_for_call = *(Only the start of my answer fits here.)*
call_takes_no_file = I can answer only in text here, so { $name } is not attached.
