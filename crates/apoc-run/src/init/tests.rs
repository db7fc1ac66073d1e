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
fn silence_confirms_nothing() {
    let (starter, _) = interview(&[], vec![""]);
    assert!(!starter.confirmed && starter.open.len() == 2);
}
