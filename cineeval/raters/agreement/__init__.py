"""How well raters, people or a judge, agree with each other."""
