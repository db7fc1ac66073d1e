use super::*;

/// Gives its answers in order, and keeps the questions.
struct Script(std::vec::IntoIter<&'static str>, Vec<String>);

impl Ask for Script {
    fn ask(&mut self, question: &str) -> Option<String> {
        self.1.push(question.into());
        self.0.next().map(String::from)
    }
}

fn interview(settings: &[&str], answers: Vec<&'static str>) -> (Starter, Vec<String>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    datasets::generate::Prices::new(0).days(3).write(&file).unwrap();
    let mut init = Init::new(file.path());
    init.out = Some("-".into());
    init.settings = settings.iter().map(|&setting| setting.into()).collect();
    let mut script = Script(answers.into_iter(), Vec::new());
    let starter = init.run(Some(&mut script)).unwrap();
    assert_eq!(script.0.len(), 0, "{:?}", script.1);
    (starter, script.1)
}

#[test]
fn answers_settle_the_config_and_a_wrong_one_is_asked_again() {
    let answers = vec!["prize", "", "", "", "four", "4", "MAX", "9", "2, Temperature"];
    let (starter, questions) = interview(&[], answers);
    assert!(questions[0].ends_with("(data.target) [price]:"), "{questions:?}");
    assert!(questions[1].contains("did you mean \"price\""));
    assert!(questions[7].contains("   2  gas_price\n"));
    assert!(starter.confirmed && starter.open.is_empty());
    let config = Config::parse(&starter.text, Path::new("a.toml"), &[]).unwrap();
    assert_eq!(
        config.data.features.unwrap(),
        ["hour", "load_forecast", "wind_forecast", "solar_forecast"]
    );
    let dearest = datasets::TopKSpec::new(4, pto_solvers::Sense::Max);
    assert_eq!(config.problem, datasets::ProblemSpec::TopK(dearest));
}

#[test]
fn what_is_given_is_not_asked() {
    let given = ["data.target=price", "data.instance=day", "problem.k=4", "problem.sense=min"];
    let (starter, questions) = interview(&given, vec![""]);
    assert!(starter.confirmed && questions.len() == 1, "{questions:?}");
}

#[test]
fn it_asks_what_a_missing_row_means() {
    let sold = (0..60).filter(|row| row % 7 != 5);
    let rows: String = sold.map(|row| format!("{},p{},{}\n", row / 3, row % 3, row % 11)).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("day,product,sales\n{rows}")).unwrap();
    let mut init = Init::new(file.path());
    (init.out, init.confirmed) = (Some("-".into()), true);
    init.settings = vec!["problem.k=1".into(), "problem.sense=max".into()];
    let mut script = Script(vec!["none", "Zero"].into_iter(), Vec::new());
    let text = init.run(Some(&mut script)).unwrap().text;
    assert!(script.1[0].contains("(data.missing_rows)"), "{:?}", script.1);
    assert!(text.contains("\nmissing_rows = \"zero\"\n"), "{text}");
}

#[test]
fn silence_confirms_nothing() {
    let (starter, _) = interview(&[], vec![""]);
    assert!(!starter.confirmed && starter.open.len() == 2);
}

#[test]
fn a_column_of_availability_rules_items_out_and_is_no_feature() {
    let starter = |header: &str, marks: [&str; 2], setting: &str| {
        let row = |r: usize| {
            format!(
                "{},v{},{},{},{}\n",
                r / 4,
                r % 4,
                r * r % 5,
                r % 7,
                marks[usize::from(!r.is_multiple_of(5))]
            )
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows: String = (0..24).map(row).collect();
        std::fs::write(&file, format!("day,item,x,price,{header}\n{rows}")).unwrap();
        let mut init = Init::new(file.path());
        init.out = Some("-".into());
        init.settings = vec![setting.into()];
        init.run(None).unwrap().text
    };
    let found = starter("Is available", ["no", "yes"], "problem.k=1");
    assert!(found.contains("\navailable = \"Is available\"\n"), "{found}");
    assert!(found.contains("\nfeatures = [\"item\", \"x\"]\n"), "{found}");
    let exceptions = starter("unavailable", ["1", ""], "problem.k=1");
    assert!(exceptions.contains("\nunavailable = \"unavailable\"\n"), "{exceptions}");
    let stock = starter("available", ["3", "12"], "problem.k=1");
    assert!(stock.contains("\"x\", \"available\"]\n"), "{stock}");
    let model = tempfile::Builder::new().suffix(".lp").tempfile().unwrap();
    std::fs::write(
        &model,
        "Minimize\n v0 + v1 + v2 + v3\nSubject To\n v0 + v1 + v2 + v3 >= 1\nEnd\n",
    )
    .unwrap();
    let program =
        starter("available", ["0", "1"], &format!("problem.file={}", model.path().display()));
    assert!(program.contains("\navailable = \"available\"\n"), "{program}");
}
