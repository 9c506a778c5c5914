### Model-translated from the English.

read_in_part = Li só uma parte de { $name }: { $why }.
read_that_in_part = Li só uma parte disso: { $why }.

left_out_rest_of_text = é longo demais, então falta o final
left_out_sheets = estas planilhas estão incompletas: { $names }
left_out_unreadable_pages = não consegui decifrar estas páginas: { $pages }
left_out_scanned_pages = só consigo ver algumas páginas digitalizadas por vez, e não vi estas: { $pages }
left_out_lower_part = a imagem é alta demais, então não vi a parte de baixo

remedy_other_format = Envie imagens como JPEG ou PNG, e documentos como PDF, DOCX, XLSX ou texto simples.
remedy_smaller_file = Envie a parte que importa em um arquivo menor.
remedy_fewer_pixels = Envie uma cópia menor, ou uma captura de tela.
remedy_no_password = Envie uma cópia sem senha.
remedy_screenshots = Envie capturas de tela das páginas que importam.
remedy_send_again = Tente enviar de novo.

zone_not_understood = Não entendo o fuso horário “{ $written }” em USER.md, então os horários e lembretes usam { $used }. Escreva lá um nome como `Europe/Berlin`, ou diga sua cidade e peça que eu corrija.
