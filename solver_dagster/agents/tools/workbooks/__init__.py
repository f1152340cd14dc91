"""Reading workbooks, in each form that offices and banks save them."""
