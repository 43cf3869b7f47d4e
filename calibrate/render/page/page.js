const form = document.getElementById("filters");
if (form) {
  const plants = [...document.querySelectorAll(".plant")];
  const apply = () => {
    const wanted = [...new FormData(form)].filter(([, value]) => value);
    let shown = 0;
    for (const plant of plants) {
      plant.hidden = !wanted.every(([name, value]) => plant.dataset[name] === value);
      shown += !plant.hidden;
    }
    document.getElementById("shown").textContent = `${shown} of ${plants.length} shown`;
  };
  form.addEventListener("change", apply);
  form.hidden = false;
  apply();
}
