### Model-translated from the English.

read_in_part = Solo leí una parte de { $name }: { $why }.
read_that_in_part = Solo leí una parte de eso: { $why }.

left_out_rest_of_text = es demasiado largo, así que falta el final
left_out_sheets = estas hojas están incompletas: { $names }
left_out_unreadable_pages = no pude descifrar estas páginas: { $pages }
left_out_scanned_pages = solo puedo ver unas pocas páginas escaneadas a la vez, y no vi estas: { $pages }
left_out_lower_part = la imagen es demasiado alta, así que no vi la parte de abajo

remedy_other_format = Envía las imágenes como JPEG o PNG, y los documentos como PDF, DOCX, XLSX o texto plano.
remedy_smaller_file = Envía la parte que importa en un archivo más pequeño.
remedy_fewer_pixels = Envía una copia más pequeña, o una captura de pantalla.
remedy_no_password = Envía una copia sin contraseña.
remedy_screenshots = Envía capturas de pantalla de las páginas que importan.
remedy_send_again = Prueba a enviarlo de nuevo.

zone_not_understood = No entiendo la zona horaria «{ $written }» de USER.md, así que las horas y los recordatorios usan { $used }. Escribe allí un nombre como `Europe/Berlin`, o dime tu ciudad y pídeme que la corrija.
