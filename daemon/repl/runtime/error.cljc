(ns calva-bd.error
  "Describes an exception as data: each cause, the place that the compiler blames, and the frames."
  (:require [calva-bd.print :as print]))

(def ^:private max-frames 200)

;; A function of a frame's class or name, its file and its line, that gives the line that the code has now.
(defonce current-line (atom (fn [_name _file line] line)))

(defn- cause-of [e]
  #?(:cljs (some-> e (aget "cause")) :default (when e (.getCause ^Throwable e))))

(defn- causes-of [e]
  (take 50 (take-while some? (iterate cause-of e))))

(defn- from-compiler? [data]
  (or (:clojure.error/phase data) (:clojure.error/line data) (#{:sci/error :sci.error/parse} (:type data))))

(defn- describe-cause [e]
  (let [data (ex-data e)
        own-data (when-not (from-compiler? data) (not-empty data))]
    {:type #?(:cljs (if data "ExceptionInfo" (when (instance? js/Error e) (.-name e)))
              :default (.getName (class e)))
     :message #?(:cljs (or (ex-message e) (str e)) :default (.getMessage ^Throwable e))
     :data (when own-data
             ;; Lazy data may throw in its turn.
             (try (print/limited own-data {:length 25 :level 5})
                  (catch #?(:cljs :default :default Exception) _ nil)))}))

(def ^:private platform #"^(clojure|cljs|java|jdk|sun|nrepl|cider|sci|babashka|nbb|shadow|calva.bd)\.")

#?(:bb nil
   :cljs nil
   :clj
   (defn- file-of
     "A frame has only a file's name. Its class tells the folder, and its namespace's vars tell where that was loaded from."
     [class-name file-name]
     (let [owner (first (.split ^String class-name "\\$"))
           folder (.replace ^String (.replaceAll ^String owner "[^.]*$" "") "." "/")
           loaded (some->> (find-ns (symbol (clojure.lang.Compiler/demunge owner)))
                           ns-interns
                           vals
                           (keep (comp :file meta))
                           (filter #(= file-name (.getName (java.io.File. (str %)))))
                           first)
           resource (.getResource (clojure.lang.RT/baseLoader) (str (or loaded (str folder file-name))))]
       (if (= "file" (some-> resource .getProtocol))
         (str (java.io.File. (.toURI resource)))
         (or loaded (if resource (str folder file-name) file-name))))))

(defn- interpreted-frames
  "SCI gives the place of a call with no name, and then the function that it is in."
  [frames]
  (for [[{:keys [ns name file line]} outer] (partition-all 2 1 frames)
        :let [called (str ns "/" (or name (when (= ns (:ns outer)) (:name outer)) "eval"))]]
    {:id called :name called :file file :line line}))

(defn- frames-of [e]
  #?(:bb (interpreted-frames (sci.core/stacktrace e))
     :org.babashka/nbb (interpreted-frames (sci.core/stacktrace e))
     :cljs (for [line (.split (str (.-stack e)) "\n")
                 :let [[_ called] (re-find #"^\s*at (?:new |Object\.|Function\.)*([\w$]+\$[\w$]+)" line)]
                 :when called]
             {:name (.replace (str (demunge called)) (js/RegExp. "/(?=.*/)" "g") ".")})
     :clj (for [^StackTraceElement frame (.getStackTrace ^Throwable e)
                :let [id (.getClassName frame)
                      file (.getFileName frame)]]
            {:id id
             :name (if (some-> file (.endsWith ".java"))
                     (str id "." (.getMethodName frame))
                     (.replaceAll (clojure.lang.Compiler/demunge id) "(?<=/eval)\\d+|--\\d+" ""))
             :file file
             :line (.getLineNumber frame)})))

(defn- placed [{:keys [id name file line]}]
  (let [path #?(:bb file :cljs file :clj (some->> file (file-of id)))]
    {:name name :file path :line (when (some-> line pos?) (@current-line id path line))}))

(defn describe [e]
  (let [causes (causes-of e)
        wrapper? #(and (from-compiler? (ex-data %)) (cause-of %))
        place (->> (reverse causes)
                   (map ex-data)
                   (filter #(and (from-compiler? %) (or (:clojure.error/line %) (:line %))))
                   first)
        file (or (:clojure.error/source place) (:file place))
        frames (fn [cause]
                 (->> (frames-of cause)
                      (remove #(re-find platform (:name %)))
                      (partition-by :name)
                      (map first)))]
    {:causes (mapv describe-cause (remove wrapper? causes))
     :frames (mapv placed (take max-frames (distinct (mapcat frames (reverse causes)))))
     :file file
     ;; nREPL's reader has gone past the end of code that does not read.
     :line (when (or file (not= :read-source (:clojure.error/phase place)))
             (or (:clojure.error/line place) (:line place)))}))

(defn describe-last []
  (some-> *e describe))
