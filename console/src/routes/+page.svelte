<h1>Sluice</h1>
